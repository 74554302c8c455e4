"""Small effects for the tests, in each host's own format."""

import json

import numpy as np
import pytest

import afield

IMAGE = {"NAME": "inputImage", "TYPE": "image"}


def noise(width=7, height=5, seed=0):
    """Floats of both signs and of many sizes, at a size that is no power of two."""
    random = np.random.default_rng(seed)
    shape = (height, width, 4)
    return (random.normal(size=shape) * 10.0 ** random.integers(-3, 4, shape)).astype(np.float32)


def picture(width=7, height=5, seed=0):
    return np.random.default_rng(seed).random((height, width, 4), np.float32)


def isf(body, *inputs, **header):
    """Its header is all on line 1."""
    return f"/*{json.dumps({'ISFVSN': '2', 'INPUTS': list(inputs), **header})}*/\n{body}\n"


def fuse(create="", process="", top="", kind="CT_Tool"):
    """`top` starts on line 2. With one line of each, `create` is on line 4 and `process` on 10."""
    return f"""FuRegisterClass("Test", {kind}, {{}})
{top}
function Create()
  {create}
  {'InImage = self:AddInput("Input", "Input", {LINKID_DataType = "Image", LINK_Main = 1})' if kind == "CT_Tool" else ""}
  OutImage = self:AddOutput("Output", "Output", {{LINKID_DataType = "Image", LINK_Main = 1}})
end
function Process(req)
  local img = InImage and InImage:GetValue(req); local out = Image{{IMG_Width = Width, IMG_Height = Height}}
  {process}
  OutImage:Set(req, out)
end
"""  # noqa: E501


GAIN_FUSE = fuse(
    top="""source = [[
kernel void gain(FuReadImage_t from, FuWriteImage_t to, int2 size, float amount) {
  int2 at = (int2)(get_global_id(1), get_global_id(0));
  FuWriteImagef(to, at, size, FuReadImagef(from, at, size) * amount);
}]]""",
    create="""InAmount = self:AddInput("Amount", "Amount", {LINKID_DataType = "Number",
    INPID_InputControl = "SliderControl", INP_Default = 1, INP_MaxScale = 4})
  prog = OCLManager():BuildCachedProgram(self.RegNode, source)""",
    process="""local from, to = prog:CreateImage(img, "read"), prog:CreateImage(out, "readwrite")
  local kernel = prog:CreateKernel("gain")
  prog:SetArg(kernel, 0, from)
  prog:SetArg(kernel, 1, to)
  prog:SetArgInt(kernel, 2, img.Width, img.Height)
  prog:SetArg(kernel, 3, InAmount:GetValue(req).Value)
  prog:RunKernel(kernel)
  prog:Download(to, out)
  from:ReleaseCLObject()""",
)
GAIN_PATCH = """__kernel void main(__rd image2d_t from, __wr image2d_t to,
                   float Amount)  // = 1 [0, 4]
{
  int2 at = (int2)(get_global_id(0), get_global_id(1));
  write_imagef(to, at, read_imagef(from, CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST, at) * Amount);
}
"""  # noqa: E501
GAIN_ISF = isf(
    "void main() {\n  gl_FragColor = IMG_NORM_PIXEL(inputImage, isf_FragNormCoord) * Amount;\n}",
    IMAGE,
    {"NAME": "Amount", "TYPE": "float", "DEFAULT": 1, "MIN": 0, "MAX": 4},
)
COPY_TOY = """void mainImage(out vec4 color, in vec2 pixel) {
  color = texture(iChannel0, pixel / iResolution.xy);
}
"""
GAINS = {"Gain.fuse": GAIN_FUSE, "gain.cl": GAIN_PATCH, "Gain.fs": GAIN_ISF}


def load(folder, name, text, **options):
    (folder / name).write_text(text, newline="")
    return afield.loadEffect(folder / name, **options)


def refusal(call, *arguments, **keywords):
    """The file's name, the line and the message of the error that the call raises."""
    with pytest.raises(afield.Error) as caught:
        call(*arguments, **keywords)
    error = caught.value
    return error.file and error.file.rpartition("/")[2], error.line, error.message
