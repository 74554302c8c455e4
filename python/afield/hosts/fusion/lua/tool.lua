-- The tool that a fuse defines: its class, its inputs and output, and each request for a frame.
local host = ...

for _, name in ipairs({ "Tool", "SourceTool", "SinkTool", "Operator", "Modifier", "Mask",
  "ViewLUTPlugin", "ParticleTool" }) do
  _G["CT_" .. name] = "CT_" .. name
end
REQF_SecondaryTime, TIME_UNDEFINED = 8, -1e9

local function nothing() end
local function always(value) return function() return value end end
local function boxed(value) return { Value = value } end

Number, Text, FuID = boxed, boxed, boxed
function TimeExtent(first, last) return { Start = first, End = last } end
function print(...)
  local words = { ... }
  for index = 1, select("#", ...) do words[index] = tostring(words[index]) end
  host.print(table.concat(words, "\t"))
end
dump = print
-- Lua 5.1 had these names, and LuaJIT 2.1 has dropped them.
math.mod, string.gfind = math.fmod, string.gmatch

local function written(value)
  if type(value) == "string" then return string.format("%q", value) end
  if type(value) ~= "table" then return tostring(value) end
  local entries = {}
  for key, item in pairs(value) do
    table.insert(entries, "[" .. written(key) .. "] = " .. written(item))
  end
  return "{ " .. table.concat(entries, ", ") .. " }"
end
eyeon = {
  writestring = written,
  readstring = function(text)
    local chunk = loadstring("return " .. text)
    return chunk and setfenv(chunk, {})()
  end,
}
bmd = eyeon

-- The line of the fuse that is running.
local function line()
  for level = 2, 200 do
    local frame = debug.getinfo(level, "Sl")
    if not frame then break end
    if frame.source == host.chunk then return frame.currentline end
  end
end
host.line = line

local inputs, images, output, result = {}, {}, nil, nil

local Input = { TypeName = "Input" }
Input.__index = Input

function Input:GetValue()
  if self.type == "Image" or self.type == "Mask" then
    local raster = not images[self] and host.image(self.ID)
    if raster then images[self] = host.imageOf(raster) end
    return images[self]
  end
  local value, y = host.value(self.ID)
  return self.type == "Point" and Point(value, y) or boxed(value)
end

function Input:GetSource(time)
  if self.type == "Image" and time ~= host.time() then
    error("afield cannot fetch an image at another time: GetSource(" .. tostring(time) .. ")", 0)
  end
  return self:GetValue()
end

function Input:SetSource(value) host.assign(self.ID, value.Value or value.X, value.Y) end
function Input:GetAttr(name) return self.attributes[name] end
function Input:IsConnected() return host.image(self.ID) ~= nil end
function Input:SetAttrs(attributes)
  for key, value in pairs(attributes) do self.attributes[key] = value end
end

local Output = { TypeName = "Output" }
Output.__index = Output
function Output:Set(_, value)
  if self == output then result = value end
end

self = {
  Status = "OK",
  Comp = { GlobalStart = 0, RenderStart = 0, ProxyScale = 1 },
  -- The inspector is one flat list.
  BeginControlNest = always(setmetatable({ attributes = {} }, Input)),
  EndControlNest = nothing,
  AddControlPage = nothing,
  RemoveControlPage = nothing,
  SetProgress = nothing,
}
local tool = self

function tool:AddInput(name, id, attributes)
  local input = setmetatable({
    Name = name, ID = id, attributes = attributes, type = attributes.LINKID_DataType,
  }, Input)
  host.addInput(id, attributes, line())
  table.insert(inputs, input)
  return input
end

function tool:FindInput(id)
  for _, input in ipairs(inputs) do
    if input.ID == id then return input end
  end
end

function tool:AddOutput(name, id, attributes)
  local made = setmetatable({ Name = name, ID = id }, Output)
  if attributes.LINKID_DataType ~= "Image" then
    error("afield does not support outputs of type " .. tostring(attributes.LINKID_DataType), 0)
  end
  if not output or attributes.LINK_Main == 1 then output = made end
  return made
end

function tool:DoMultiProcess(...) host.multiProcess(...) end

function FuRegisterClass(id, class, attributes)
  if class ~= CT_Tool and class ~= CT_SourceTool then
    error("afield runs fuses of class CT_Tool and CT_SourceTool, not " .. tostring(class), 0)
  end
  tool.Name, tool.RegNode = id, { m_ID = id, m_Name = (attributes or {}).REGS_Name or id }
  host.register(class == CT_SourceTool, line())
end

local Request = {
  TypeName = "Request",
  IsPreCalc = always(false), IsQuick = always(false), IsStampOnly = always(false),
  IsFailed = always(false), IsNoMotionBlur = always(true), GetFlags = always(0),
}
Request.__index = Request

local function domain(window, width, height)
  local rect = FuRectInt(window)
  rect.ValidWindow = FuRectInt(window)
  rect.Width, rect.Height, rect.XScale, rect.YScale = width, height, 1, 1
  return rect
end

function Request:GetTime() return self.Time end
function Request:GetRoI() return domain(self.frame, self.frame[3], self.frame[4]) end
Request.GetDoD = Request.GetRoI
function Request:GetInputDoD(input)
  local image = input:GetValue()
  return image and domain(image.DataWindow, image.Width, image.Height)
end
function Request:SetOutputData(to, value) to:Set(self, value) end

local function notify(time)
  for _, input in ipairs(inputs) do
    if input.attributes.INP_DoNotifyChanged and input.type ~= "Image" and NotifyChanged then
      local value = input:GetValue()
      local now, first = written(value), input.seen == nil
      local due = now ~= input.seen and not (first and input.attributes.INP_InitialNotify == false)
      input.seen = now
      if due then NotifyChanged(input, value, time) end
    end
  end
end

local steps = {}

function steps.open(text)
  local chunk, complaint = loadstring(text, host.chunk)
  if not chunk then error(complaint, 0) end
  chunk()
  for _, name in ipairs({ "Create", "Process" }) do
    if type(_G[name]) ~= "function" then error("the fuse has no function " .. name, 0) end
  end
  Create()
  if OnAddToFlow then OnAddToFlow() end
  -- A source tool has an output without asking for one.
  OutImage = OutImage or not output and tool:AddOutput("Output", "Output", { LINKID_DataType = "Image" })
end

function steps.process(width, height, time, deliver)
  Width, Height, Scale, XAspect, YAspect, SourceDepth = width, height, 1, 1, 1, 0
  tool.Comp.CurrentTime = time
  notify(time)
  Process(setmetatable({ Time = time, BaseTime = time, frame = { 0, 0, width, height } }, Request))
  if not result then return end
  local frame, window = result, result.DataWindow
  host.device(result)
  if window.left ~= 0 or window.bottom ~= 0 or window.right ~= frame.Width or window.top ~= frame.Height then
    frame = Image({ IMG_Like = result, IMG_DataWindow = { 0, 0, frame.Width, frame.Height } })
    local canvas = result.canvas
    frame.raster.place(result.raster, 1, 1, 0, 0, host.list({ canvas.R, canvas.G, canvas.B, canvas.A }))
  end
  deliver(frame.raster)
end

-- Returns true and the step's result, or false, the error and its line.
return function(step, ...)
  local at
  local worked, value = xpcall(steps[step], function(fault)
    at = line()
    return fault
  end, ...)
  images, result = {}, nil
  collectgarbage() -- the frame's images go back to be used again
  return worked, value, at
end
