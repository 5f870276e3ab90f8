"""Prints an exported file as JSON, as the real reader of its format sees it."""

import json
import sys
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import numpy as np
from vtkmodules.util.numpy_support import vtk_to_numpy
from vtkmodules.vtkFiltersCore import vtkMassProperties
from vtkmodules.vtkIOXML import vtkXMLPolyDataReader


def columns(table: Any) -> dict[str, Any]:
    """A blank or a word is 0, since JSON has no NaN."""
    return {name: np.nan_to_num(np.atleast_1d(table[name])).tolist() for name in table.dtype.names}


def poly_data(path: Path) -> dict[str, Any]:
    ElementTree.parse(path)  # Some builds of ParaView read only files that are XML throughout.
    reader = vtkXMLPolyDataReader()
    reader.SetFileName(str(path))
    reader.Update()
    data = reader.GetOutput()
    arrays = [data.GetPointData().GetArray(index) for index in range(data.GetPointData().GetNumberOfArrays())]
    names = data.GetFieldData().GetAbstractArray("names")
    seen = {array.GetName(): vtk_to_numpy(array).tolist() for array in arrays}
    seen["points"] = vtk_to_numpy(data.GetPoints().GetData()).tolist() if data.GetNumberOfPoints() else []
    seen["names"] = [names.GetValue(index) for index in range(names.GetNumberOfValues())] if names else []
    seen["cells"] = [data.GetNumberOfVerts(), data.GetNumberOfLines(), data.GetNumberOfPolys()]
    seen["bounds"] = data.GetBounds()
    if data.GetNumberOfPolys():
        measures = vtkMassProperties()
        measures.SetInputData(data)
        seen["area"] = measures.GetSurfaceArea()
    return seen


def read(path: Path) -> Any:
    if path.suffix == ".npy":
        return columns(np.load(path))
    if path.suffix == ".csv":
        return columns(np.genfromtxt(path, delimiter=",", names=True))
    if path.suffix == ".pvd":
        entries = [entry.attrib for entry in ElementTree.parse(path).iter("DataSet")]
        return [{"time": float(entry["timestep"]), **read(path.parent / entry["file"])} for entry in entries]
    return poly_data(path)


if __name__ == "__main__":
    print(json.dumps([read(Path(name)) for name in sys.argv[1:]]))
