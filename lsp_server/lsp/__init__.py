"""The language server, on pygls. `server.ModesServer` is the server, and `features/` registers its handlers."""
