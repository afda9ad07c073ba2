"""Keeps what a constructor stores, such as a network's layers, out of the API reference."""

from typing import Any

import griffe


class WithoutStoredAttributes(griffe.Extension):
    def on_class_members(self, *, cls: griffe.Class, **kwargs: Any) -> None:
        if constructor := cls.members.get("__init__"):
            for name, member in list(cls.members.items()):
                if constructor.lineno < member.lineno <= constructor.endlineno:
                    cls.del_member(name)
