"""The juliacall engine's process: `python worker.py SCRIPT` starts the bridge and runs the script."""

import sys

if __name__ == "__main__":
    try:
        from juliacall import Main
    except Exception as error:  # juliacall raises bare Exceptions
        sys.exit(f"ERROR: juliacall did not start: {error}")
    Main.Base.include(Main, sys.argv[1])
