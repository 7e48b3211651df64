"""Executing an experiment's notebook with papermill, and publishing it as the run's report."""

import logging
import os
import re
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from kbbench.errors import KbbenchError
from kbbench.progress import STYLE_VARIABLE, progress_style
from kbbench.writing import write_whole

if TYPE_CHECKING:
    from jupyter_client.manager import KernelManager
    from nbconvert import HTMLExporter
    from nbformat import NotebookNode

    from kbbench.bench.experiment import Experiment

HIDDEN_TAG = "setup"
"""A cell with this tag is left out of the HTML report."""
_PRELOAD = "import kbbench.bench.experiment, kbbench.bench.views.charts"


@contextmanager
def kernel() -> Iterator["KernelManager"]:
    """A kernel of this very Python, whatever kernels are installed. It loads kbbench while the caller goes on."""
    from jupyter_client.kernelspec import KernelSpecManager
    from jupyter_client.manager import KernelManager

    manager = KernelManager(kernel_spec_manager=KernelSpecManager(kernel_dirs=[]), client_class=_CLIENT)
    with tempfile.TemporaryDirectory() as folder:
        if os.name == "posix" and len(folder) < _MAX_SOCKET_FOLDER:
            manager.transport, manager.ip = "ipc", str(Path(folder) / "k")
        manager.connection_file = str(Path(folder) / "kernel.json")
        manager.start_kernel(
            extra_arguments=["--HistoryManager.enabled=False", f"--IPKernelApp.code_to_run={_PRELOAD}"],
            env=os.environ | {STYLE_VARIABLE: progress_style()},
            stdout=sys.__stderr__,
        )
        try:
            yield manager
        finally:
            manager.shutdown_kernel(now=True)


_CLIENT = "jupyter_client.asynchronous.AsyncKernelClient"
_MAX_SOCKET_FOLDER = 90
"""A Unix socket's path holds about a hundred bytes."""


def execute(experiment: "Experiment", out: Path, manager: "KernelManager") -> "NotebookNode":
    """The executed notebook. What it writes to standard error, which is its progress, goes to ours."""
    import nbformat
    import papermill

    path = experiment.notebook()
    try:
        source = nbformat.read(path, as_version=4)  # type: ignore[no-untyped-call]
    except (ValueError, nbformat.ValidationError) as error:
        raise KbbenchError(f"{path} is not a notebook: {error}") from None
    declared = "\n".join(cell.source for cell in source.cells if "parameters" in cell.metadata.get("tags", ()))
    offered: dict[str, Any] = {"experiment": experiment.as_mapping(), "out": str(out), "mlruns": None}
    parameters = {name: value for name, value in offered.items() if re.search(rf"^{name}\b", declared, re.MULTILINE)}
    if not {"experiment", "out"} <= parameters.keys():
        raise KbbenchError(f"{path} needs a cell tagged `parameters` that sets `experiment` and `out`.")
    logging.getLogger("papermill").setLevel(logging.ERROR)
    try:
        # The path is not handed over, since papermill would read braces in it as a template.
        notebook: NotebookNode = papermill.execute_notebook(
            source, None, parameters, kernel_name="python3", progress_bar=False, stderr_file=sys.stderr, km=manager
        )
    except papermill.PapermillExecutionError as error:
        raise KbbenchError(f"{path}, cell {error.exec_count}: {error.ename}: {error.evalue}") from None
    except RuntimeError as error:
        raise KbbenchError(f"The notebook's kernel stopped ({error}). Is there enough memory?") from None
    # papermill ends quietly on an interrupt.
    if any(cell.metadata.get("papermill", {}).get("status") != "completed" for cell in notebook.cells):
        raise KeyboardInterrupt
    return notebook


def exporter() -> "HTMLExporter":
    """With its templates compiled, which is most of the cost of an export."""
    from nbconvert import HTMLExporter
    from traitlets.config import Config

    hiding = {"TagRemovePreprocessor": {"enabled": True, "remove_cell_tags": {HIDDEN_TAG}}}
    html = HTMLExporter(  # type: ignore[no-untyped-call]
        config=Config(hiding),
        template_name="basic",
        exclude_input=True,
        exclude_input_prompt=True,
        exclude_output_prompt=True,
        exclude_anchor_links=True,
    )
    from nbformat.v4 import new_notebook

    html.from_notebook_node(new_notebook())  # type: ignore[no-untyped-call]
    return html


def publish(notebook: "NotebookNode", out: Path, title: str, html: "HTMLExporter") -> None:
    import nbformat

    from kbbench.bench.runs.folder import NOTEBOOK, PAGE
    from kbbench.bench.views.page import page

    for cell in (cell for cell in notebook.cells if cell.cell_type == "code"):
        cell.outputs = [output for output in cell.outputs if output.get("name") != "stderr"]
    notebook.metadata.papermill.update(input_path=None, parameters={})
    write_whole(out / NOTEBOOK, nbformat.writes(notebook).encode())  # type: ignore[no-untyped-call]
    write_whole(out / PAGE, page(title, html.from_notebook_node(notebook)[0]).encode())
