"""The process behind `Matcher`. A line in is `[pattern, texts]`; a line out, the indexes that match."""

import faulthandler
import json
import sys

import regress

_BATCH = 200  # texts that share one time limit


def serve(seconds: float) -> None:
    for line in sys.stdin.buffer:
        pattern, texts = json.loads(line)
        regex = regress.Regex(pattern)
        found: list[int] = []
        for start in range(0, len(texts), _BATCH):
            # This watchdog is a C thread that needs no GIL. It ends us even if our parent is gone.
            faulthandler.dump_traceback_later(seconds, exit=True)
            for index, text in enumerate(texts[start : start + _BATCH], start):
                if regex.find(text.encode(errors="replace").decode()):
                    found.append(index)
        faulthandler.cancel_dump_traceback_later()
        print(json.dumps(found), flush=True)


if __name__ == "__main__":
    serve(float(sys.argv[1]))
