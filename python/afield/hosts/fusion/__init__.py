"""Fusion's OpenCL API, and enough of its host to run fuses.

- Every image is float RGBA, whatever `IMG_Depth` asks, with no auxiliary channels, proxy or motion
  blur.
- `req.Time` counts 24 frames to a second of `_time`, with fractions. `GetSource` cannot fetch an
  image at another time.
- `Download` moves nothing: the image stays on the device until the fuse asks for a pixel.
- A failed build raises an error on the fuse's own line, and does not return nil.
- DCTL (`DVIPComputeNode`), view shaders, modifiers, particles and 3D are refused by name, as is any
  call that is not listed here.

A parameter's name is the input's ID.

- Slider, screw, range: A slider from `INP_MinScale` to `INP_MaxScale`. The fuse gets it within
  `INP_MinAllowed` and `INP_MaxAllowed`.
- Checkbox, button: A toggle, a trigger.
- Combo, multi-button, `FuID`: A choice.
- `Point`: Two sliders.
- A `ColorControl` group: One colour, named by `ICS_Name` without spaces, or else `Color`. A call
  can also set one part, as in `Red=1`.
- `Text`: No parameter, but a call can set it.
- `Image`, `Mask`: A port, in the order of `LINK_Main`.

The host has:

- The fuse: `FuRegisterClass` with `CT_Tool` or `CT_SourceTool`; `Create`, `OnAddToFlow`,
  `NotifyChanged` and `Process`; `Width` and `Height`.
- `self`: `AddInput`, `AddOutput`, `FindInput`, `DoMultiProcess`, `RegNode`, `Status`. Nests, pages
  and `SetProgress` are accepted, and change nothing.
- Inputs, output: `GetValue`, `GetSource`, `SetSource`, `GetAttr`, `SetAttrs`, `IsConnected`; `Set`.
- `req`: `Time`, `GetTime`, `GetRoI`, `GetDoD`, `GetInputDoD`, `SetOutputData`, `GetFlags`, and
  `IsPreCalc` and its kin. The region is always the whole frame.
- `Image`: `Width`, `Height`, `DataWindow`, `Metadata`, `Clear`, `Fill`, `Gain`, `CopyOf`, `Crop`,
  `Resize` (always bilinear), `GetPixel`, `SetPixel`, `SamplePixelB`, `D` and `W`, `ProcessPixels`,
  `MultiProcessPixels`, `GetCanvasColor`, `SetCanvasColor`, `GetChanSize`.
- Values: `Pixel`, `Point`, `Number`, `Text`, `FuID`, `Vector2`, `Vector3`, `Vector4`, `Matrix4`,
  `FuRectInt`, `TimeExtent`, `eyeon.writestring` and `readstring`.
- `Shape`: Up to 4,096 straight lines: `MoveTo`, `LineTo`, `Close`, `TransformOfShape`,
  `OutlineOfShape`, drawn by `ImageChannel`'s `ShapeFill` and `PutToImage`.
"""
