"""Which rows a round trains on. Schemes know patients and events, and nothing of models."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from auditor.arrays import Floats, Ints


class Stream(IntEnum):
    """Each use of chance has its own stream, so asking for one result never changes another."""

    BOOTSTRAP = 0
    SPLIT = 1
    FOLDS = 2
    TUNING = 3
    OUTER = 4
    TABLE = 5
    LOCAL = 6
    MATCHING = 7
    POPULATION = 8
    INNER = 9
    FRESH = 10


def generator(seed: int, stream: Stream, number: int) -> np.random.Generator:
    return np.random.Generator(np.random.PCG64(np.random.SeedSequence(seed, spawn_key=(stream, number))))


@dataclass(frozen=True)
class DrawnResamples:
    """Patients drawn with replacement, each with all of their rows."""

    patient: Ints
    """Numbered from 0 without gaps."""
    seed: int
    count: int
    stream: Stream = Stream.BOOTSTRAP

    def weights(self, number: int) -> Floats:
        patients = int(self.patient.max()) + 1
        drawn = generator(self.seed, self.stream, number).integers(patients, size=patients)
        return np.bincount(drawn, minlength=patients).astype(float)[self.patient]


@dataclass(frozen=True)
class GivenResamples:
    """Row indices that other software drew."""

    rows: Sequence[Ints]
    sha256: str

    @property
    def count(self) -> int:
        return len(self.rows)

    def weights(self, number: int) -> Floats:
        return np.bincount(self.rows[number], minlength=len(self.rows[number])).astype(float)


Resamples = DrawnResamples | GivenResamples


def renumbered(patient: Ints) -> Ints:
    return np.unique(patient, return_inverse=True)[1]


def stratified_folds(patient: Ints, event: Floats, folds: int, chance: np.random.Generator) -> Ints:
    """Each row's fold. Patients are shuffled, then dealt out with those who had an event first."""
    patient = renumbered(patient)
    had_event = np.bincount(patient, event) > 0
    order = chance.permutation(len(had_event))
    order = order[np.argsort(~had_event[order], kind="stable")]
    fold = np.empty(len(order), dtype=np.intp)
    fold[order] = np.arange(len(order)) % folds
    return fold[patient]


def two_to_one_split(patient: Ints, chance: np.random.Generator) -> Floats:
    """1 for the development part, 0 for the test part. Unstratified, as papers split."""
    patients = int(patient.max()) + 1
    return (chance.permutation(patients) < round(patients * 2 / 3)).astype(float)[patient]
