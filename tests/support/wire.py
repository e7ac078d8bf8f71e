"""Raw bytes to and from the server, for what no well-behaved client would send."""

import json
import subprocess


def frame(body, header=b"Content-Length"):
    body = body if isinstance(body, bytes) else json.dumps({"jsonrpc": "2.0", **body}).encode()
    return b"%s: %d\r\n\r\n%s" % (header, len(body), body)


class Wire:
    def __init__(self, site, initialize=True, **options):
        self.process = site.spawn("serve", stdin=subprocess.PIPE, **options)
        self.id = 100
        if initialize:
            self.call("initialize", {"capabilities": {}, "rootUri": site.root.as_uri(), "processId": None})
            self.send(frame({"method": "initialized", "params": {}}))

    def send(self, data):
        self.process.stdin.write(data)
        self.process.stdin.flush()

    def message(self):
        """Fails if anything but protocol comes out."""
        name, length = self.process.stdout.readline().split(b": ")
        assert name == b"Content-Length"
        while self.process.stdout.readline().strip():
            pass
        return json.loads(self.process.stdout.read(int(length)))

    def reply(self):
        while "method" in (message := self.message()):
            pass
        return message

    def call(self, method, *params):
        self.id += 1
        self.send(frame({"id": self.id, "method": method, **({"params": params[0]} if params else {})}))
        reply = self.reply()
        assert reply["id"] == self.id
        return reply
