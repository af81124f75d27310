"""The command line. A command imports its work only when it runs, so that --help is instant."""

from typing import Annotated

from typer import Context, Exit, Option, Typer

from tensorsmith.cli import campaigns, graphs, models, regress

app = Typer(
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)


@app.callback(invoke_without_command=True)
def tensorsmith(
    context: Context,
    version: Annotated[bool, Option("--version", help="Print the version and exit.")] = False,
) -> None:
    """A fuzzer for deep-learning compilers.

    \b
      tensorsmith fuzz --backend onnxruntime --time 2m --out out/campaign
      tensorsmith check model.onnx --backend onnxruntime --backend tvm
      tensorsmith reduce model.onnx --backend tvm:zero --out out/bug

    Exit status: 0 nothing found, 1 something found, 2 bad input or nothing tested.
    """
    if version:
        from importlib import metadata

        print("tensorsmith", metadata.version("tensorsmith"))
        raise Exit
    if context.invoked_subcommand is None:
        print(context.get_help())
        raise Exit(2)


for command in (
    *(graphs.doctor, graphs.ops, graphs.generate),
    *(models.check, models.reduce, models.bisect, models.bench),
    *(campaigns.fuzz, campaigns.status, campaigns.findings, campaigns.coverage),
    *(campaigns.report, campaigns.merge, campaigns.record),
):
    app.command()(command)
app.add_typer(regress.app, name="regress")
