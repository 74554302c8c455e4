// The analysis of sound, which afield.media's Sound reads. None of it is public.
#include "bindings/scene.h"
#include "sound/analysis.h"
#include "sound/beats.h"

namespace afield::bindings {
namespace {

using sound::Analysis;
using sound::Stereo;

std::span<const Stereo> stereoIn(const Packed<float>& samples) {
  if (samples.ndim() != 2 || samples.shape(1) != 2) throw ArgumentError("samples are (count, 2)");
  return {reinterpret_cast<const Stereo*>(samples.data()), static_cast<size_t>(samples.shape(0))};
}

/// `read(start, count)` gives an array of shape (count, 2).
sound::Reader readerFrom(const py::function& read) {
  return [read](int64_t start, std::span<Stereo> out) {
    const Packed<float> samples(read(start, out.size()));
    if (stereoIn(samples).size() != out.size()) throw Error("a signal gave too few samples");
    std::ranges::copy(stereoIn(samples), out.begin());
  };
}

py::array_t<float> oneRow(const Analysis::Row& row) {
  return py::array_t<float>(static_cast<py::ssize_t>(row.size()), row.data());
}

py::array_t<float> twoRows(const std::array<Analysis::Row, 2>& rows, size_t size, bool peaks) {
  py::array_t<float> both({size_t{2}, size});
  for (size_t i = 0; i < 2; ++i)
    std::ranges::copy(sound::resized(rows[i], size, peaks), both.mutable_data() + i * size);
  return both;
}

}  // namespace

void bindSound(py::module_& module) {
  py::classh<sound::Onsets>(module, "Onsets").def(py::init<>());
  py::classh<Analysis>(module, "SoundAnalysis")
      .def(py::init([](const py::function& read, int64_t position, int64_t previous, bool foresees,
                       bool available, float gain, std::shared_ptr<sound::Onsets> onsets) {
        return Analysis(readerFrom(read), {position, previous, foresees, available}, gain,
                        std::move(onsets));
      }))
      .def("level", &Analysis::level)
      .def("band", &Analysis::band)
      .def("onset", &Analysis::onset)
      .def("pulse", &Analysis::pulse)
      .def("bands", [](Analysis& it, size_t size) { return oneRow(it.bands(size)); })
      .def("spectrum",
           [](Analysis& it, size_t size) {
             return oneRow(sound::resized(it.spectrum(), size, true));
           })
      .def("waveform",
           [](Analysis& it, size_t size) {
             return oneRow(sound::resized(it.waveform(), size, false));
           })
      .def("samples", [](Analysis& it, size_t size) { return twoRows(it.samples(), size, false); })
      .def("spectra", [](Analysis& it, size_t size) { return twoRows(it.spectra(), size, true); })
      .def("shadertoy",
           [](Analysis& it, size_t size) { return twoRows(it.shadertoy(), size, false); });
  py::classh<sound::BeatTracker>(module, "BeatTracker")
      .def(py::init<double, double, double>(), "bpm"_a, "slowest"_a, "fastest"_a)
      .def("listen", [](sound::BeatTracker& it, const py::function& read, int64_t start,
                        int64_t count) { it.listen(readerFrom(read), start, count); })
      .def_property_readonly("locked", &sound::BeatTracker::locked)
      .def_property_readonly("bpm", &sound::BeatTracker::bpm)
      .def_property_readonly("beat", &sound::BeatTracker::beat);
  module.def("resampleSound",
             [](const Packed<float>& source, double from, double pace, float volume, size_t count) {
               py::array_t<float> out({count, size_t{2}});
               sound::resample(stereoIn(source), from, pace, volume,
                               {reinterpret_cast<Stereo*>(out.mutable_data()), count});
               return out;
             });
}

}  // namespace afield::bindings
