"""Who may read what. An empty access list is public; otherwise any one listed role may read."""

from collections.abc import Iterable

from kbbench.errors import KbbenchError

Access = tuple[str, ...]

NOBODY: Access = ("nobody, until it syncs",)
"""What is left when a document's old and new lists share no role. Its comma keeps it from being anyone's role."""


def role_list(roles: Iterable[str] | str) -> Access:
    """Roles in one order, once each. A lone string is one role, not its letters."""
    names = sorted({roles} if isinstance(roles, str) else set(roles))
    for name in names:
        if not name.strip() or name != name.strip() or "," in name:
            raise KbbenchError(
                f"'{name}' is not a role: it may not be empty, hold a comma, or begin or end in a space."
            )
    return tuple(names)


def may_read(access: Access, roles: Access) -> bool:
    return not access or not set(access).isdisjoint(roles)


def narrowed(old: Access, new: Access) -> Access:
    """Those whom both lists admit: all who may read a document's old content while its new version is on its way."""
    if not old or not new:
        return old or new
    return tuple(role for role in old if role in new) or NOBODY
