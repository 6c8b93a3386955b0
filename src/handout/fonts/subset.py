"""Makes the fonts in this folder. Needs fonttools and brotli.

usage: subset.py LATIN_MODERN_FOLDER NewCMMath-Regular.otf
"""

import sys
from pathlib import Path

from fontTools import subset
from fontTools.ttLib import TTFont

TEXT = "20-7e,a0-17f,218-21b,2010-2030,20ac,2122,2212"
MATH = (
    "20-7e,a0-ff,131,237,2c6-2dd,300-338,391-3f5,2000-2064,2070-209c,20d0-20ef,2102-2138,2190-21ff,2200-22ff,"
    "2308-230b,2322-2323,23b4-23b5,23dc-23df,25a0-25cf,2605,2713,27c2,27e6-27ef,27f5-27fc,2a00-2a06,2a7d-2a7e,2aeb,"
    "1d400-1d4cf,1d504-1d56b,1d5a0-1d5d3,1d670-1d755,1d7ce-1d7e1"
)


def make(source, name, unicodes):
    font = TTFont(source, recalcTimestamp=False)
    for table in font["cmap"].tables:
        if 0xA0 in table.cmap:
            table.cmap[0xA0] = table.cmap[0x20]
    if "MATH" in font:
        # Chromium ignores italic corrections, so that f runs into a bracket. Widen the letters by most of theirs.
        info = font["MATH"].table.MathGlyphInfo.MathItalicsCorrectionInfo
        letters = {name for code, name in font.getBestCmap().items() if code >= 0x1D400}
        for name, correction in zip(info.Coverage.glyphs, info.ItalicsCorrection):
            if name.split(".")[0] in letters:
                width, bearing = font["hmtx"][name]
                shift = correction.Value * 2 // 3
                font["hmtx"][name] = (width + shift, bearing)
                correction.Value -= shift
        # Chromium raises a prime that is already raised, unless it is given the glyph meant for scripts.
        for table in font["cmap"].tables:
            for prime in {0x2032, 0x2033, 0x2034} & table.cmap.keys():
                table.cmap[prime] = table.cmap[prime].split(".")[0] + ".st"
    features = ["kern", "liga", "ssty", "dtls", "flac"] if "mono" not in name else []
    subsetter = subset.Subsetter(subset.Options(layout_features=features, hinting=False, name_IDs=["*"]))
    subsetter.populate(unicodes=subset.parse_unicodes(unicodes))
    subsetter.subset(font)
    # The licence asks that a changed font take a new name.
    family = "Handout" + name.split(".")[0].title().replace("-", "")
    for record in font["name"].names:
        if record.nameID in (1, 3, 4, 6, 16):
            record.string = family
    font["CFF "].cff.fontNames[0] = family
    font.flavor = "woff2" if name.endswith("woff2") else None
    font.save(Path(__file__).parent / name)


latin_modern, math = map(Path, sys.argv[1:])
for style in ("regular", "italic", "bold", "bolditalic"):
    make(latin_modern / f"lmroman10-{style}.otf", f"{style}.woff2", TEXT)
for name in ("mono.woff2", "mono.otf"):
    make(latin_modern / "lmmono10-regular.otf", name, TEXT)
make(math, "math.woff2", MATH)
