"""A study's trials in PostgreSQL, through Optuna, for a dashboard that a team shares."""

import copy
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from typing import Any

from optuna.exceptions import DuplicatedStudyError, StorageInternalError, UpdateFinishedTrialError
from optuna.storages import RDBStorage
from optuna.study import StudyDirection
from optuna.trial import FrozenTrial
from sqlalchemy.engine import URL, make_url
from sqlalchemy.exc import ArgumentError, SQLAlchemyError

from swarmsum.errors import UserError, require

_NUMBER = "swarmsum:number"
"""A trial's number in the journal. The database's differs if someone adds a trial there."""
# Without these, a connection that the network has cut would hang for many minutes.
_PATIENCE = {"connect_timeout": "10", "keepalives_idle": "20", "tcp_user_timeout": "30000"}


class Database:
    def __init__(self, address: str) -> None:
        url = _parsed(address)
        require("psycopg", "--storage", "postgresql")
        self.name = url.set(query={}).render_as_string().replace(":***@", "@")
        self._secrets = [url.password, url.query.get("password"), url.query.get("sslpassword")]
        self.is_lost = False
        url = url.set(drivername="postgresql+psycopg", query=_PATIENCE | dict(url.query))
        try:
            # The ping replaces a connection that a restart has closed between two trials.
            self.storage = RDBStorage(url.render_as_string(False), {"pool_pre_ping": True})
        except (SQLAlchemyError, StorageInternalError, RuntimeError) as error:
            raise UserError(f"--storage: can't open {self.name}: {self._reason(error)}") from None

    def close(self) -> None:
        self.storage.engine.dispose()

    @contextmanager
    def reached(self) -> Iterator[None]:
        try:
            yield
        except (SQLAlchemyError, StorageInternalError) as error:
            self.is_lost = True
            raise ConnectionError(
                f"the database {self.name} is lost: {self._reason(error)}"
            ) from None

    def _reason(self, error: BaseException) -> str:
        while error.__cause__:
            error = error.__cause__
        text = str(error).strip().partition("\n")[0]
        for secret in filter(None, self._secrets):
            text = text.replace(str(secret), "***")
        return text


def _parsed(address: str) -> URL:
    """No complaint repeats the address, since any part of a mistyped one may be the password."""
    form = "--storage: write postgresql://USER@HOST/DATABASE, with any password in PGPASSWORD"
    try:
        url = make_url(address.strip())
    except (ArgumentError, ValueError):
        raise UserError(form) from None
    if url.get_backend_name() not in ("postgresql", "postgres"):
        raise UserError(form)
    if "@" in f"{url.host}{url.database}{[*url.query]}":
        raise UserError("--storage: in a password, write @ as %40; or put it in PGPASSWORD")
    return url


class Mirror:
    """One study in the database. It is written after the journal, so it is never ahead."""

    def __init__(
        self,
        database: Database,
        name: str,
        directions: Sequence[StudyDirection],
        about: Mapping[str, Any],
    ) -> None:
        self._database, self._storage, self.name = database, database.storage, name
        with database.reached():
            with suppress(DuplicatedStudyError):
                self._storage.create_new_study(directions, name)
            self._study = self._storage.get_study_id_from_name(name)
            for key, value in about.items():
                self._storage.set_study_user_attr(self._study, key, value)
            stored = self._storage.get_all_trials(self._study, deepcopy=False)
        self._sent = {t.system_attrs[_NUMBER]: t for t in stored if _NUMBER in t.system_attrs}

    def __len__(self) -> int:
        return len(self._sent)

    def stored(self, number: int) -> FrozenTrial | None:
        """As the database has it now."""
        with self._database.reached():
            sent = self._sent.get(number)
            return sent and self._storage.get_trial(sent._trial_id)

    def send(self, trial: FrozenTrial) -> None:
        sent, trial = self._sent.get(trial.number), copy.deepcopy(trial)
        if sent and sent.state.is_finished():
            return
        with self._database.reached(), suppress(UpdateFinishedTrialError):
            if sent:
                trial._trial_id = sent._trial_id
                self._update(sent, trial)
            else:
                trial.system_attrs[_NUMBER] = trial.number
                trial._trial_id = self._storage.create_new_trial(self._study, trial)
        self._sent[trial.number] = trial

    def _update(self, sent: FrozenTrial, trial: FrozenTrial) -> None:
        storage, row = self._storage, trial._trial_id
        for name in trial.params.keys() - sent.params.keys():
            kind = trial.distributions[name]
            storage.set_trial_param(row, name, kind.to_internal_repr(trial.params[name]), kind)
        for step, value in trial.intermediate_values.items() - sent.intermediate_values.items():
            storage.set_trial_intermediate_value(row, step, value)
        for key, attribute in trial.user_attrs.items():
            if attribute != sent.user_attrs.get(key):
                storage.set_trial_user_attr(row, key, attribute)
        if trial.state != sent.state:
            storage.set_trial_state_values(row, trial.state, trial.values)
