from dataclasses import replace

import pytest

from cpfill.errors import InputError
from cpfill.oracle.style import find_style_violations
from cpfill.puzzle.grid import Grid
from cpfill.puzzle.style import AMERICAN, BARRED, BRITISH, Style

LATTICE = "----- -#-#- ----- -#-#- -----"
OPEN = "----- ----- ----- ----- -----"
LOOSE = Style("loose", "none", shortest=2, unchecked=(0, 1), unchecked_run=9)


def find_violations(rows, style, bars=()):
    """Return the violations, except those of the entry and block limits."""
    grid = replace(Grid.of(rows), bars=frozenset(bars))
    return [
        violation for violation in find_style_violations(grid, style) if violation.kind != "limit"
    ]


@pytest.mark.parametrize(
    ("rows", "style", "bars"),
    [
        ("#---- CAT-- ----- ----- ----#", AMERICAN, ()),
        ("#---# ----- ----- ----- -----", Style.resolve("american", "mirror"), ()),
        ("#---- ----- ----- ----- -----", Style.resolve("american", "none"), ()),
        (LATTICE, BRITISH, ()),
        (OPEN, BARRED, [(0, 1), (23, 24)]),
        ("----- #---- ----- ----- -----", replace(LOOSE, cut_off=1), ()),
    ],
)
def test_a_valid_grid_has_no_violation(rows, style, bars):
    assert not find_violations(rows, style, bars)


@pytest.mark.parametrize(
    ("rows", "style", "bars", "violation_type", "cells"),
    [
        ("#---- ----- ----- ----- -----", AMERICAN, (), "symmetry", (0, 24)),
        ("#---- ----- ----- ----- ----#", Style(symmetry="mirror"), (), "symmetry", (0, 4)),
        (OPEN, BARRED, [(0, 1)], "symmetry", (0, 1, 23, 24)),
        ("-#--- ----- ----- ----- ---#-", AMERICAN, (), "unchecked", (0,)),
        ("--#-- ----- ----- ----- --#--", AMERICAN, (), "short", (0, 1)),
        ("##### ----- ----- ----- #####", AMERICAN, (), "blocks", (0, 1, 2, 3, 4)),
        ("---## ---## ---## ###-- ###--", LOOSE, (), "pieces", (18, 19, 23, 24)),
        (OPEN, AMERICAN, [(0, 1), (23, 24)], "bars", (0, 1)),
        ("#---- ----- ----- ----- ----#", BARRED, (), "blocks", (0,)),
        ("----- -###- -###- -###- -----", BRITISH, (), "unchecked", (1, 2, 3)),
        (OPEN, BRITISH, (), "checked", (0, 1, 2, 3, 4)),
        (OPEN, BARRED, [(1, 6), (3, 8), (16, 21), (18, 23)], "unchecked", (1, 3)),
        ("##--- ----- ----- ----- -----", replace(LOOSE, blocks_touch=False), (), "blocks", (0, 1)),
        ("--#-- -#--- ----- ----- -----", replace(LOOSE, cut_off=1), (), "pieces", (5, 0, 1)),
    ],
)
def test_a_violation_names_its_cells(rows, style, bars, violation_type, cells):
    assert (violation_type, cells) in [
        (violation.kind, violation.cells) for violation in find_violations(rows, style, bars)
    ]


@pytest.mark.parametrize(
    ("limits", "message"),
    [
        ({"entries": (0, 9)}, "there are 10 entries, over the limit of 9"),
        ({"entries": (11, 12)}, "there are 10 entries, below the minimum of 11"),
        ({"blocks": 1}, "there are 2 blocks, over the limit of 1"),
    ],
)
def test_entry_and_block_limits_are_reported(limits, message):
    grid = Grid.of("#---- ----- ----- ----- ----#")
    assert [
        violation.message for violation in find_style_violations(grid, Style(size=5, **limits))
    ] == [message]


@pytest.mark.parametrize(("side", "limits"), [(5, (13, 5)), (15, (78, 44)), (21, (140, 87))])
def test_limits_scale_with_the_grid(side, limits):
    style = AMERICAN.scale_to_size(side, side)
    assert (style.entries[1], style.blocks) == limits


def test_style_is_inferred_from_the_grid():
    barred = replace(Grid.of(OPEN), bars=frozenset({(0, 1)}))
    grids = (Grid.of(OPEN), Grid.of(LATTICE), barred)
    assert [Style.infer_from_grid(grid) for grid in grids] == [AMERICAN, BRITISH, BARRED]


@pytest.mark.parametrize(
    "invalid", [{"symmetry": "flip"}, {"entries": (5, 4)}, {"unchecked": (0, 2)}, {"shortest": 1}]
)
def test_an_invalid_field_is_named(invalid):
    with pytest.raises(InputError, match=f"`{next(iter(invalid))}`"):
        Style(**invalid)
