from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated, ClassVar

from buildgraph.loading.labels import DEFAULT_CONDITION
from buildgraph.migrate.samples import LIBRARIES
from buildgraph.migrate.step import BadKey, Example, Step, about, check_label

if TYPE_CHECKING:
    from buildgraph.edit.proposal import Proposal
    from buildgraph.migrate.context import Context


class ResolveSelect(Step, kw_only=True):
    """Takes a setting to hold always, or never, and removes the branches that this kills.

    Those are the setting's own, and any that it decides: of an alias, of a more specialised
    setting, or of another value of the same flag. A `select()` with one outcome left collapses,
    and the sum around it is tidied. A key that always holds becomes the default. It reaches .bzl
    files, `selects.with_or` and, without `where`, code that no target uses. The setting itself
    stays, for [`delete`](#delete).

    A SAT solver proves that every remaining configuration which resolved before gives the same
    value. A `select()` with no branch left is refused.
    """

    setting: Annotated[str, about("A `config_setting`, a constraint value, or an alias of one.")]
    value: Annotated[bool, about("Whether it holds from now on.")]

    unit: ClassVar[str] = "target"
    examples: ClassVar[Sequence[Example]] = (
        Example(
            "A setting that never holds",
            """
            setting = "//config:no_gl"
            value = false
            """,
            given=LIBRARIES,
            before={
                "app/BUILD": """
                    cc_library(
                        name = "app",
                        defines = select({
                            "//config:no_gl": ["NO_GL"],
                            "//conditions:default": [],
                        }),
                        deps = ["//lib:log"] + select({
                            "//config:no_gl": [],
                            "//conditions:default": ["//lib:gl"],
                        }),
                    )
                    """
            },
            after={
                "app/BUILD": """
                    cc_library(
                        name = "app",
                        deps = [
                            "//lib:gl",
                            "//lib:log",
                        ],
                    )
                    """
            },
        ),
        Example(
            "A setting that always holds, beside a more specialised one",
            """
            setting = "//config:no_gl"
            value = true
            """,
            given=LIBRARIES,
            before={
                "tools/gpu.bzl": """
                    GPU_DEPS = select({
                        "//config:no_gl": [],
                        "//config:no_gl_opt": ["//lib:vulkan"],
                        "//conditions:default": ["//lib:gl"],
                    })
                    """
            },
            after={
                "tools/gpu.bzl": """
                    GPU_DEPS = select({
                        "//config:no_gl_opt": ["//lib:vulkan"],
                        "//conditions:default": [],
                    })
                    """
            },
        ),
        Example(
            "A target that could never be built",
            """
            setting = "//config:no_gl"
            value = false
            """,
            given=LIBRARIES,
            before={
                "app/BUILD": 'cc_library(name = "app", deps = select({"//config:no_gl": []}))\n'
            },
            refused="no branch of this select() could ever be taken",
        ),
    )

    def describe(self) -> str:
        return f"{self.setting} {'always' if self.value else 'never'} holds"

    def validate(self) -> None:
        check_label("setting", self.setting)
        if self.setting == DEFAULT_CONDITION:
            raise BadKey("setting", f"{DEFAULT_CONDITION} is no setting")

    def retired(self) -> Sequence[str]:
        return [self.setting]

    def plan(self, context: Context) -> Proposal:
        from buildgraph.edit.proposal import Proposal
        from buildgraph.edit.selects.resolving import Resolver
        from buildgraph.migrate.fields import report_broken

        workspace, proposal = context.workspace, Proposal()
        setting = workspace.parse_label(self.setting)
        resolver = Resolver(workspace, setting, self.value, proposal)
        if not resolver.judge.is_possible():
            raise BadKey("value", f"{setting} {'never' if self.value else 'always'} holds")
        report_broken(context, proposal, lambda broken: broken.may_use(setting))
        resolver.resolve(context.rules(), unreached=context.selection is None)
        return proposal
