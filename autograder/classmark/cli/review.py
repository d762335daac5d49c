"""`classmark review`"""

from argparse import Namespace
from pathlib import Path

from classmark.site.server import serve


def run(args: Namespace) -> int:
    serve(Path(args.folder), port=args.port, who=args.who, open_browser=not args.no_browser)
    return 0
