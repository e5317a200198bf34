"""VTKHDF files, through VTK's own reader."""

import numpy as np


def read(path):
    """Each step's data, by its time. Anything that VTK complains of is a failure."""
    from vtkmodules.vtkCommonCore import vtkOutputWindow, vtkStringOutputWindow
    from vtkmodules.vtkCommonExecutionModel import vtkStreamingDemandDrivenPipeline as Pipeline
    from vtkmodules.vtkIOHDF import vtkHDFReader

    complaints = vtkStringOutputWindow()
    vtkOutputWindow.SetInstance(complaints)
    reader = vtkHDFReader()
    reader.SetFileName(str(path))
    reader.UpdateInformation()
    steps = {}
    for time in reader.GetOutputInformation(0).Get(Pipeline.TIME_STEPS()) or [0]:
        reader.UpdateTimeStep(time)
        steps[time] = reader.GetOutputDataObject(0).NewInstance()
        steps[time].DeepCopy(reader.GetOutputDataObject(0))
    assert complaints.GetOutput() == "", complaints.GetOutput()
    return steps


def leaves(data):
    if not data.IsA("vtkCompositeDataSet"):
        return [data]
    found, cursor = [], data.NewIterator()
    cursor.InitTraversal()
    while not cursor.IsDoneWithTraversal():
        found.append(cursor.GetCurrentDataObject())
        cursor.GoToNextItem()
    return found


def arrays(dataset):
    """By name, where VTK draws each value, and the values."""
    from vtkmodules.util.numpy_support import vtk_to_numpy

    points = np.array([dataset.GetPoint(i) for i in range(dataset.GetNumberOfPoints())])
    bounds = np.zeros((dataset.GetNumberOfCells(), 6))
    for cell, row in enumerate(bounds):
        dataset.GetCellBounds(cell, row)
    middles = bounds.reshape(-1, 3, 2).mean(axis=2)
    return {
        data.GetArrayName(i): (places, vtk_to_numpy(data.GetArray(i)))
        for data, places in ((dataset.GetPointData(), points), (dataset.GetCellData(), middles))
        for i in range(data.GetNumberOfArrays())
    }
