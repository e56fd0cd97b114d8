"""The `[cache]` table of buildgraph.toml."""

from __future__ import annotations

from typing import Annotated

import msgspec

from buildgraph.loading.cache.database import DEFAULT_MEGABYTES


class CacheSettings(msgspec.Struct, forbid_unknown_fields=True):
    enabled: bool = True
    max_megabytes: Annotated[int, msgspec.Meta(gt=0)] = DEFAULT_MEGABYTES
