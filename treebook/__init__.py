"""The `treebook` command.

Its flags are public, and so are the functions in `checks` that hand-outs call. The rest is not.
"""
