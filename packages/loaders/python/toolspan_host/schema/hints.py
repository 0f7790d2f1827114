"""Evaluates annotations one at a time, so that one that cannot be evaluated costs only itself."""

from __future__ import annotations

import ast
import builtins
import inspect
import sys
import typing
from collections.abc import Callable
from typing import Any

Namespace = dict[str, Any]

if sys.version_info >= (3, 14):
    import annotationlib

    def signature_of(function: Callable[..., Any]) -> inspect.Signature:
        return inspect.signature(function, annotation_format=annotationlib.Format.FORWARDREF)

    def own_annotations(cls: type) -> dict[str, Any]:
        return annotationlib.get_annotations(cls, format=annotationlib.Format.FORWARDREF)

else:

    def signature_of(function: Callable[..., Any]) -> inspect.Signature:
        return inspect.signature(function)

    def own_annotations(cls: type) -> dict[str, Any]:
        return dict(vars(cls).get("__annotations__", {}))


def namespace_of(owner: object) -> Namespace:
    module = sys.modules.get(getattr(owner, "__module__", ""))
    return vars(module) if module else {}


def resolve(hint: Any, namespace: Namespace) -> Any:
    """The type that an annotation means. A name that exists only for type checkers means `Any`."""
    for _ in range(8):  # Text may name more text, even itself.
        if isinstance(hint, typing.ForwardRef):
            hint = hint.__forward_arg__
        if not isinstance(hint, str):
            return hint
        try:
            tree = ast.fix_missing_locations(_Unions().visit(ast.parse(hint.strip(), mode="eval")))
            hint = eval(compile(tree, "<annotation>", "eval"), {}, _Names(namespace))
        except Exception:
            break
    return Any


class _Names(dict[str, Any]):
    def __init__(self, namespace: Namespace) -> None:
        super().__init__(__union__=typing.Union)
        self._namespace = namespace

    def __missing__(self, name: str) -> Any:
        for scope in (self._namespace, vars(builtins), vars(typing)):
            if name in scope:
                return scope[name]
        return Any


class _Unions(ast.NodeTransformer):
    """Rewrites `A | B`, which Python 3.9 can parse but not evaluate."""

    def visit_BinOp(self, node: ast.BinOp) -> ast.AST:
        self.generic_visit(node)
        if not isinstance(node.op, ast.BitOr):
            return node
        members = ast.Tuple([node.left, node.right], ast.Load())
        return ast.Subscript(ast.Name("__union__", ast.Load()), members, ast.Load())
