"""The `arrayaudit` command."""

import argparse
import json
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from arrayaudit import paths
from arrayaudit.errors import ArrayAuditError

Add = Callable[..., object]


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

    reproduce(steps, options.out, options.jobs, options.scheduler, options.strict)


def _verify(options: argparse.Namespace) -> None:
    from arrayaudit.verify import verify

    verify(options.folder, options.reference, options.refit, options.seed)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="arrayaudit",
        description="Microarray cancer-classification papers, rerun as published and leak-free.",
    )
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    def command(name: str, run: Callable[[argparse.Namespace], None], purpose: str) -> Add:
        own = commands.add_parser(name, help=purpose, description=f"{purpose.capitalize()}.")
        own.set_defaults(run=run)
        return own.add_argument

    _reproduce_options(command("reproduce", _reproduce, "make every table and figure"))
    _verify_options(command("verify", _verify, "check a run against its stored predictions"))
    return parser


def _reproduce_options(add: Add) -> None:
    add("--profile", default="quick", metavar="P", help="quick (the default), standard or paper")
    add("--only", type=_names, default=[], metavar="NAME", help="notebooks or folders, such as gsp")
    add("--datasets", type=_names, default=[], metavar="A,B", help="in place of the profile's")
    add("--out", type=Path, default=paths.DEFAULT_RUN, metavar="DIR", help="default: reports/run")
    add("--jobs", type=_positive, metavar="N", help="folds at a time (default: one per core)")
    add("--scheduler", metavar="ADDRESS", help="send the folds to this Dask scheduler")
    add("--strict", action="store_true", help="fail if a data set can't be had")
    add(
        "--set",
        type=_assignment,
        action="append",
        default=[],
        metavar="NAME=VALUE",
        help="change a notebook parameter; VALUE is JSON, such as 3, false or [1,2]",
    )


def _verify_options(add: Add) -> None:
    add(
        "folder", nargs="?", type=Path, metavar="DIR", help="default: the reference and reports/run"
    )
    add("--reference", type=Path, default=paths.REFERENCE, metavar="DIR", help="to compare with")
    add("--refit", type=_positive, default=0, metavar="N", help="fit N random stored folds again")
    add("--seed", type=_positive, metavar="N", help="for drawing those folds")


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
