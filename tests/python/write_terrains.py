"""Writes one piece of ground in many ways with GDAL, and prints what Scree should read from each file as JSON."""

import json
import warnings
from typing import Any

import numpy as np
import rasterio
import rasterio.shutil
from numpy.typing import NDArray
from rasterio.errors import NotGeoreferencedWarning
from rasterio.transform import Affine
from rasterio.warp import transform as reproject

ROWS, COLUMNS = 37, 50
ROW, COLUMN = np.mgrid[:ROWS, :COLUMNS]
GROUND = (100 + 2 * ROW + COLUMN + (ROW * COLUMN) % 7).astype(float)
HOLE = (ROW < 16) & (COLUMN >= 32)
PROBES = [(0, 0), (ROWS - 1, 0), (ROWS - 1, COLUMNS - 1), (20, 33), (7, 18)]
UTM = Affine(2, 0, 500_000.25, 0, -3, 5_200_000)
TILES = {"tiled": True, "blockxsize": 16, "blockysize": 16}
US_FOOT = 1200 / 3937

cases: list[dict[str, Any]] = []


def write(name: str, data: NDArray[Any], band: dict[str, Any] | None = None, **options: Any) -> str:
    """Writes a band or a stack of them, as a GeoTIFF in UTM unless the options say otherwise."""
    bands = data.reshape(-1, *data.shape[-2:])
    profile = {"driver": "GTiff", "crs": "EPSG:32632", "transform": UTM, **options}
    shape = {"count": len(bands), "height": bands.shape[1], "width": bands.shape[2]}
    with rasterio.open(name, "w", dtype=data.dtype, **shape, **profile) as file:
        for key, value in (band or {}).items():
            setattr(file, key, [value])
        file.write(bands)
    return name


def expect(name: str, settings: dict[str, Any] | None = None, unit: float = 1, **differences: Any) -> None:
    """Says that a file holds the ground, in UTM and without holes unless the differences say otherwise."""
    cases.append(
        {
            "terrain": {"file": name, **(settings or {})},
            "shape": [COLUMNS, ROWS],
            "size": [2 * (COLUMNS - 1), 3 * (ROWS - 1)],
            "origin": south_west(UTM),
            "holes": 0,
            "probes": [[row, column, GROUND[row, column] * unit] for row, column in PROBES],
            **differences,
        }
    )


def south_west(transform: Affine) -> list[float]:
    return list(transform * (0.5, ROWS - 0.5))


def true_size(transform: Affine, crs: str) -> list[float]:
    """The distances on the ground across the middle of the grid, by PROJ."""
    x, y = (COLUMNS - 1) / 2, (ROWS - 1) / 2
    points = [transform * (a + 0.5, b + 0.5) for a, b in ((x, y), (0, y), (2 * x, y), (x, 0), (x, 2 * y))]
    longitudes, latitudes = reproject(crs, "EPSG:4326", *zip(*points, strict=True))
    local = f"+proj=aeqd +lon_0={longitudes[0]} +lat_0={latitudes[0]} +datum=WGS84"
    east, north = reproject("EPSG:4326", local, longitudes, latitudes)
    return [east[2] - east[1], north[3] - north[4]]


def layouts() -> None:
    for kind in ("uint8", "int16", "uint16", "int32", "uint32", "float32", "float64"):
        expect(write(f"{kind}.tif", GROUND.astype(kind), endianness="big", bigtiff=kind in ("int16", "float64")))
    for compress in ("lzw", "deflate", "zstd"):
        for kind, predictor in (("int16", 2), ("float32", 2), ("float32", 3), ("float64", 3)):
            options: dict[str, Any] = {"compress": compress, "predictor": predictor}
            expect(write(f"{compress}-{kind}-{predictor}.tif", GROUND.astype(kind), blockysize=5, **options))
            expect(write(f"{compress}-{kind}-{predictor}-tiled.tif", GROUND.astype(kind), None, **TILES, **options))
    expect(write("packbits.tif", GROUND.astype("int16"), compress="packbits"))
    expect(write("half.tif", GROUND.astype("float32"), nbits=16))
    expect(write("palette.tif", GROUND.astype("uint8"), photometric="palette"))
    expect(write("inverted.tif", GROUND.astype("int16"), photometric="miniswhite"))
    for interleave in ("pixel", "band"):
        stack = np.stack([GROUND * 0, GROUND]).astype("float32")
        expect(write(f"{interleave}.tif", stack, None, interleave=interleave, compress="lzw", **TILES), {"band": 2})
    rasterio.shutil.copy("float32.tif", "cog.tif", driver="COG", overview_count=2, predictor="yes")
    expect("cog.tif")
    expect(write("scaled.tif", ((GROUND - 50) * 10).astype("uint16"), {"scales": 0.1, "offsets": 50}))


def holes() -> None:
    count = int(HOLE.sum())
    marks = (("int16", -32768), ("uint16", 65535), ("float32", np.nan), ("float32", -3.4e38), ("float64", -1.79e308))
    for index, (kind, mark) in enumerate(marks):
        data = np.where(HOLE, mark, GROUND).astype(kind)
        expect(write(f"holes-{index}.tif", data, None, nodata=mark, sparse_ok=True, **TILES), holes=count)
    alpha = np.stack([GROUND, ~HOLE * 255]).astype("uint8")
    expect(write("alpha.tif", alpha, alpha="yes"), holes=count)
    write("mask.tif", GROUND.astype("int16"), None, compress="lzw", **TILES)
    with rasterio.Env(GDAL_TIFF_INTERNAL_MASK=True), rasterio.open("mask.tif", "r+") as file:
        file.write_mask(~HOLE)
    expect("mask.tif", holes=count)
    data = np.where(HOLE, -9999, GROUND).astype("float32")
    expect(write("grid.asc", data, driver="AAIGrid", nodata=-9999), holes=count)


def places() -> None:
    ground = GROUND.astype("float32")
    with rasterio.open(write("point.tif", ground), "r+") as file:
        file.update_tags(AREA_OR_POINT="Point")
    expect("point.tif")
    expect(write("south-up.tif", ground[::-1], transform=UTM * Affine(1, 0, 0, 0, -1, ROWS)))
    expect(write("world.tif", ground, profile="baseline", tfw=True))
    maps = (("EPSG:4326", Affine(0.001, 0, -70, 0, -0.001, -50)), ("EPSG:3857", Affine(9, 0, 1e6, 0, -9, 6e6)))
    for index, (crs, transform) in enumerate(maps):
        for extension, driver in (("tif", "GTiff"), ("asc", "AAIGrid")):
            name = write(f"curved-{index}.{extension}", ground, driver=driver, crs=crs, transform=transform)
            expect(name, size=true_size(transform, crs), origin=south_west(transform))
    in_feet = [2 * (COLUMNS - 1) * US_FOOT, 3 * (ROWS - 1) * US_FOOT]
    expect(write("feet.tif", ground, crs="EPSG:2263+6360"), unit=US_FOOT, size=in_feet)
    expect(write("feet-metres.tif", ground, crs="EPSG:2263+5703"), size=in_feet)
    expect(write("feet-code.tif", ground, crs="EPSG:2263", geotiff_version="1.1"), {"height_units": "m"}, size=in_feet)
    expect(write("feet.asc", ground, driver="AAIGrid", crs="EPSG:2263"), {"height_units": "m"}, size=in_feet)
    expect(write("feet-band.tif", ground, {"units": "ft"}), unit=0.3048)


def images() -> None:
    levels = (GROUND * 200).astype("uint16")
    settings = {"height_range": [0, 65535 / 200]}
    expect(write("world.png", levels, driver="PNG", worldfile=True), settings)
    unplaced = {**settings, "size": [2 * (COLUMNS - 1), 3 * (ROWS - 1)]}
    expect(write("plain.tif", levels, crs=None, transform=None), unplaced, origin=None)
    expect(write("grey.png", np.stack([levels] * 3), driver="PNG"), unplaced, origin=None)
    packed = ((GROUND + 10_000) * 10).astype("uint32")
    colours = np.stack([packed >> 16, packed >> 8, packed]).astype("uint8")
    expect(write("terrain-rgb.tif", colours), {"encoding": "terrain-rgb"})


if __name__ == "__main__":
    warnings.simplefilter("ignore", NotGeoreferencedWarning)
    layouts()
    holes()
    places()
    images()
    print(json.dumps(cases))
