"""`outcrop models`."""

from pathlib import Path

from outcrop.cli.common import Commands, Options, UsageError, require_services


def register(commands: Commands) -> None:
    parser = commands.add("models", models, collection=False)
    parser.add_argument("action", nargs="?", choices=("list", "add"), default="list")
    parser.add_argument("name", nargs="?", metavar="NAME", help="clip, dinov2, timm:NAME, ..., or a name of your own")
    parser.add_argument("--from", dest="source", type=Path, metavar="FOLDER", help="take the weights from there")


def models(options: Options) -> None:
    """List this machine's models, or add one: ahead of its first use, or from a folder."""
    from outcrop.cli.output import show
    from outcrop.extraction.models import ensure_model, export_model, exported_models
    from outcrop.spaces import parse_space

    if options.action == "add":
        if not options.name:
            raise UsageError("name the model to add")
        require_services()
        name = parse_space(options.name).model
        if options.source:
            export_model(name, options.source.resolve(strict=True))
        ensure_model(name)
    rows = [
        {
            "name": name,
            "dimension": m.dimension,
            "text": m.context_length > 0,
            "weights": m.weights,
            "architecture": m.architecture,
        }
        for name, m in exported_models().items()
    ]
    show(options, rows, dict, dict, empty="No model has been exported yet.")
