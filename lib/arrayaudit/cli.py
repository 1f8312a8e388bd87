"""The `arrayaudit` command."""

import argparse
import json
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from arrayaudit import paths
from arrayaudit.errors import ArrayAuditError


def main(arguments: Sequence[str] | None = None) -> int:
    options = _parser().parse_args(arguments)
    try:
        options.run(options)
    except (ArrayAuditError, OSError) as error:
        print(f"arrayaudit: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("arrayaudit: stopped. Finished folds are kept for the next run.", file=sys.stderr)
        return 130
    return 0


def _reproduce(options: argparse.Namespace) -> None:
    from arrayaudit.runner.plan import plan

    steps = plan(options.profile, options.only, options.datasets, dict(options.set))

    from arrayaudit.reproduce import reproduce  # slow to import, so only once the plan is good

    reproduce(steps, options.out, options.jobs, options.strict)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="arrayaudit",
        description="Microarray cancer-classification papers, rerun as published and leak-free.",
    )
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    run = commands.add_parser(
        "reproduce", help="run the notebooks, and make every table and figure"
    )
    run.set_defaults(run=_reproduce)
    add = run.add_argument
    add("--profile", default="quick", metavar="P", help="quick (the default), standard or paper")
    add("--only", type=_names, default=[], metavar="NAME", help="notebooks or folders, such as gsp")
    add("--datasets", type=_names, default=[], metavar="A,B", help="in place of the profile's")
    add("--out", type=Path, default=paths.DEFAULT_RUN, metavar="DIR", help="default: reports/run")
    add("--jobs", type=_positive, metavar="N", help="folds at a time (default: one per core)")
    add("--strict", action="store_true", help="fail if a data set can't be had")
    add(
        "--set",
        type=_assignment,
        action="append",
        default=[],
        metavar="NAME=VALUE",
        help="change a notebook parameter; VALUE is JSON, such as 3, false or [1,2]",
    )
    return parser


def _names(text: str) -> list[str]:
    return [name.strip() for name in text.split(",") if name.strip()]


def _positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number above 0")
    return int(text)


def _assignment(text: str) -> tuple[str, Any]:
    name, _, value = text.partition("=")
    try:
        return name.strip(), json.loads(value)
    except ValueError:
        raise argparse.ArgumentTypeError(f"{text!r} is not NAME=VALUE with a JSON value") from None
