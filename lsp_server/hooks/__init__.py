"""The hook that agents run before each tool call. It only narrows, and it fails closed.

It starts on every call, so nothing here may import a parser, attrs or an SDK.
"""
