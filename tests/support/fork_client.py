"""Stands in for `agent-modes`: has `fork_server.py` run the command, and exits as the command did.

The arguments are the server's socket, then the command. It imports only what loads at once.
"""

import _socket
import _struct
import marshal
import os
import sys

server = _socket.socket(_socket.AF_UNIX)
server.connect(sys.argv[1])
server.sendmsg([b"."], [(_socket.SOL_SOCKET, _socket.SCM_RIGHTS, _struct.pack("3i", 0, 1, 2))])
server.sendall(marshal.dumps((sys.argv[2:], dict(os.environ), os.getcwd())))
code = int(server.recv(8))
if code < 0:
    os.kill(os.getpid(), -code)
os._exit(code)
