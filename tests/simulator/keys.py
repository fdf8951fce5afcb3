"""Gives each server a data folder of its own, and tokens as version 1.1 derived them."""

import hmac
import shutil
from base64 import urlsafe_b64encode
from dataclasses import replace

from ceelo_es.application.tokens import IssuedToken
from ceelo_es.application.unit_of_work import UnitOfWork
from ceelo_es.store.keys import FILES, digest_of


def on_another_machine(location):
    """Returns a location with its own copies of the keys, and links to the same databases."""
    folder = location.data.with_name(f"{location.data.name}-other")
    other = replace(location, data=folder, state=folder.with_suffix(".state") / "ceelo")
    folder.mkdir()
    other.events_file.symlink_to(location.events_file)
    other.views_file.symlink_to(location.views_file)
    copy_keys(location, other)
    return other


def copy_keys(source, target):
    if source.data != target.data:
        for name in FILES:
            shutil.copy(source.data / name, target.data)


class OldTokens:
    """While `are_issued` is set, every new token follows from the token key and the log."""

    def __init__(self, patches):
        self.are_issued, self.issued = True, set()
        issue_token = UnitOfWork.issue_token

        def issue_old_token(work, holder):
            if not self.are_issued:
                return issue_token(work, holder)
            token = work._result.token = old_token(work.keys, holder, work.metadata.command)
            self.issued.add(token)
            return IssuedToken(digest_of(token), is_derivable=True)

        patches.setattr(UnitOfWork, "issue_token", issue_old_token)


def old_token(keys, holder, command):
    mac = hmac.digest(keys.token[0], f"token|{holder}|{command}".encode(), "sha256")
    return f"{holder}.{urlsafe_b64encode(mac[:30]).decode()}"
