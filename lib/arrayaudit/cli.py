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
        kept = " Finished folds are kept for the next run." * (options.run is _reproduce)
        print(f"arrayaudit: stopped.{kept}", file=sys.stderr)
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


def _analyze(options: argparse.Namespace) -> None:
    from arrayaudit.analyze import analyze

    analyze({name: value for name, value in vars(options).items() if name != "run"})


def _predict(options: argparse.Namespace) -> None:
    from arrayaudit.predict import predict

    reading = {name: getattr(options, name) for name in ("genes_in", "sheet", "decimal", "ignore")}
    predict(
        options.folder,
        options.matrix,
        options.out,
        options.overwrite,
        options.allow_missing,
        reading,
    )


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
    _analyze_options(command("analyze", _analyze, "find and test a gene panel in your own matrix"))
    _predict_options(command("predict", _predict, "classify new samples with a saved model"))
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


def _analyze_options(add: Add) -> None:
    add("matrix", metavar="MATRIX", help="CSV or TSV (or .gz), xlsx, GCT, GEO, ARFF, mat or h5ad")
    add(
        "--labels",
        required=True,
        metavar="FILE_OR_NAME",
        help='a file, a name in MATRIX, or "header"',
    )
    add("--out", required=True, metavar="DIR", help="for the report, the tables and the model")
    add(
        "--method",
        type=_method,
        default="panel",
        help="panel (the default), gsp, ensemble or mgan_fb",
    )
    add("--max-genes", type=_gene_count, metavar="N", help='20 by default, or "all"')
    add("--groups", metavar="FILE_OR_NAME", help="a group, such as a patient, stays in one fold")
    add("--test", metavar="MATRIX", help="an independent test set")
    add("--test-labels", metavar="FILE_OR_NAME", help="by default, as --labels")
    add("--label-column", metavar="NAME", help="which column of the label file")
    add(
        "--counts", choices=["auto", "yes", "no"], default="auto", help="are the values raw counts?"
    )
    _reading_options(add)


def _predict_options(add: Add) -> None:
    add("folder", type=Path, metavar="DIR", help="the --out of an analysis")
    add("matrix", type=Path, metavar="MATRIX", help="new samples")
    add("--out", type=Path, metavar="FILE", help="a CSV file, in place of standard output")
    add("--allow-missing", action="store_true", help="fill in missing genes with training means")
    _reading_options(add)


def _reading_options(add: Add) -> None:
    add("--genes-in", choices=["rows", "columns"], help="if the file leaves it open")
    add("--sheet", metavar="NAME", help="a workbook's sheet, a MATLAB variable or an h5ad layer")
    add("--decimal", choices=["point", "comma"], help="if the numbers leave it open")
    add("--ignore", type=_names, default=[], metavar="A,B", help="rows or columns to leave out")
    add("--overwrite", action="store_true", help="replace files of the same names in --out")


def _method(text: str) -> str:
    return text.lower().replace("-", "_")


def _gene_count(text: str) -> int | str:
    return "all" if text.lower() in ("all", "none") else _positive(text)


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
