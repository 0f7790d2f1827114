"""Starts the Python host. Even a very old Python can parse this file, so it can say that it is too old."""

import sys

if __name__ == "__main__":
    if tuple(sys.version_info) < (3, 9):
        sys.exit("toolspan needs Python 3.9 or later, and this is " + sys.version.split()[0] + ".")

    # Many containers turn bytecode off, since pip has compiled what it installed. Nothing has compiled
    # the host, and doing so at every start is slow.
    setting, sys.dont_write_bytecode = sys.dont_write_bytecode, False
    from toolspan_host.server import serve

    sys.dont_write_bytecode = setting
    serve()
