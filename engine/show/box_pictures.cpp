#include "show/box_pictures.h"

#include <algorithm>

#include "params/feeds.h"
#include "picture/pool.h"
#include "picture/profile.h"

namespace afield::show {

using picture::Size;
using picture::TexturePtr;

/// All that is kept of one box.
struct BoxPictures::Record {
  /// Whether a picture of it is still held, or a run that asked for one goes on. The second lets
  /// `_previous` last when a step asks for it anew in each frame.
  struct Interest {
    std::vector<std::shared_ptr<Run>> askers;
    std::weak_ptr<picture::Picture> picture;

    bool lasts() const { return !askers.empty() || !picture.expired(); }
  };

  Interest& in(Kind kind) { return interests.at(static_cast<size_t>(kind)); }
  /// At the first use in each frame, what was drawn in an earlier one becomes the previous.
  void turnOver() {
    if (frame.advance() && now) last = std::exchange(now, nullptr);
  }

  BoxPictures* owner;  ///< null once the canvas has gone
  std::string box;
  std::array<Interest, 3> interests;
  picture::FrameStamp frame{/*inScript=*/false};
  TexturePtr now, last, below, zeros;
  uint64_t drawnIn = 0;  ///< which of the canvas's draws made `now`
  uint64_t arrivedIn = 0;
  int resets = 0;
  bool drawing = false;
};

class BoxPictures::Part final : public picture::Picture {
 public:
  Part(std::shared_ptr<Record> record, Kind kind) : record_(std::move(record)), kind_(kind) {}

  std::optional<Size> size() override {
    if (kind_ != Kind::Shown || record_->drawing || asking_) return {};
    const scene::Show* show = owner().onlyShow(record_->box);
    if (show == nullptr || show->fit == scene::Fit::Stretch) return {};
    asking_ = true;  // two boxes may show each other
    const std::optional<Size> size = show->picture->size();
    asking_ = false;
    return size;
  }

  bool premultiplied() override { return kind_ == Kind::Below || owner().premultiplied(*record_); }

  TexturePtr texture(Size frame) override {
    Record& record = *record_;
    if (kind_ == Kind::Shown && !record.drawing) return owner().draw(record);
    record.turnOver();
    if (kind_ != Kind::Below) params::clock().consulted = true;
    if (const TexturePtr& kept = kind_ == Kind::Below ? record.below : record.last) return kept;
    if (!record.zeros || Size::of(*record.zeros) != frame) {
      record.zeros = picture::takeTexture(frame);
      record.zeros->clear();
    }
    return record.zeros;
  }

 private:
  BoxPictures& owner() const {
    if (record_->owner == nullptr) throw Error("the canvas that this picture was of has gone");
    return *record_->owner;
  }

  std::shared_ptr<Record> record_;
  Kind kind_;
  bool asking_ = false;
};

BoxPictures::BoxPictures(scene::Node& root, std::function<scene::View()> view)
    : root_(root), view_(std::move(view)) {}

BoxPictures::~BoxPictures() {
  for (const auto& [box, record] : records_) record->owner = nullptr;
}

picture::PicturePtr BoxPictures::shown(const std::string& box) {
  return part(box, box == Run::current()->box().name ? Kind::Previous : Kind::Shown);
}

picture::PicturePtr BoxPictures::previous(const std::string& box) {
  return part(box, Kind::Previous);
}

picture::PicturePtr BoxPictures::below(const std::string& box) {
  return part(box, Kind::Below);
}

picture::PicturePtr BoxPictures::part(const std::string& box, Kind kind) {
  std::shared_ptr<Record>& record = records_[box];
  if (!record) record = std::make_shared<Record>(Record{this, box});
  const Box& asker = Run::current()->box();
  if (asker.name == box && std::exchange(record->resets, asker.resets) != asker.resets)
    record->now = record->last = nullptr;
  auto& [askers, weak] = record->in(kind);
  if (std::ranges::find(askers, Run::current()) == askers.end()) askers.push_back(Run::current());
  picture::PicturePtr picture = weak.lock();
  if (!picture) weak = picture = std::make_shared<Part>(record, kind);
  return picture;
}

std::map<std::string, TexturePtr> BoxPictures::latest() {
  std::map<std::string, TexturePtr> pictures;
  for (const auto& [box, record] : records_) {
    const TexturePtr& texture = record->now ? record->now : record->last;
    if (texture && record->in(Kind::Previous).lasts()) pictures[box] = texture;
  }
  return pictures;
}

void BoxPictures::setPrevious(const std::string& box, TexturePtr texture) {
  std::shared_ptr<Record>& record = records_[box];
  if (!record) record = std::make_shared<Record>(Record{this, box});
  record->now = nullptr;
  record->last = std::move(texture);
}

bool BoxPictures::beginDraw() {
  ++draws_;
  drawing_ = true;
  std::erase_if(records_, [](const auto& entry) {
    for (Record::Interest& interest : entry.second->interests)
      std::erase_if(interest.askers, [](const auto& run) { return run->retired(); });
    return std::ranges::none_of(entry.second->interests, &Record::Interest::lasts);
  });
  return !records_.empty();
}

const scene::Show* BoxPictures::onlyShow(const std::string& box, bool* showsNothing) const {
  const scene::Node* only = nullptr;
  for (const scene::Attachment* child : root_.attachments()) {
    if (!child->node || !child->node->visible || child->run->box().name != box) continue;
    if (std::exchange(only, child->node.get()) != nullptr) return nullptr;
  }
  if (showsNothing != nullptr) *showsNothing = only == nullptr;
  const auto* show = dynamic_cast<const scene::Show*>(only);
  return show != nullptr && show->blend != gl::Blend::None ? show : nullptr;
}

bool BoxPictures::premultiplied(const Record& record) const {
  // A box that has yet to show anything will most likely show one opaque picture.
  bool showsNothing = false;
  const scene::Show* show = onlyShow(record.box, &showsNothing);
  return show != nullptr ? show->blend || show->opacity < 1 : !showsNothing;
}

TexturePtr BoxPictures::draw(Record& record) {
  record.turnOver();
  if (drawing_ && record.drawnIn == draws_ && record.now) return record.now;
  struct Drawing {
    bool& flag;
    ~Drawing() { flag = false; }
  } const drawing{record.drawing = true};

  const scene::View view = view_();
  record.now = record.zeros = nullptr;
  TexturePtr made;
  if (const scene::Show* show = onlyShow(record.box)) {
    // In its own frame, without the bars round it, so that feedback does not shrink it.
    const picture::Timed timed(record.box, "show", show->site);
    made = picture::takeTexture(show->placing(view).size());
    picture::Placing placing = picture::Placing::over(*made, {});
    if (premultiplied(record)) placing.blend = gl::Blend::Alpha;
    placing.finite = true;
    picture::Pass pass(*made, picture::View::of(*made), picture::Color{});
    show->lay(pass, placing);
  } else {
    const TexturePtr drawn = picture::takeTexture({view.width, view.height});
    scene::Painter(*drawn, view, picture::Color{})
        .draw(root_, [&](const scene::Attachment& child, picture::Pass& /*pass*/) {
          return child.run->box().name == record.box;
        });
    made = picture::takeTextureLike(*drawn);
    picture::Placing placing = picture::Placing::over(*made, gl::Blend::None);
    placing.finite = true;
    picture::Pass(*made).place(*drawn, placing);
  }
  made->premultiplied = premultiplied(record);
  record.drawnIn = drawing_ ? draws_ : 0;
  return record.now = made;
}

bool BoxPictures::arrive(const scene::Attachment& child, picture::Pass& pass) {
  const auto found = records_.find(child.run->box().name);
  if (found == records_.end() || !child.node->visible) return true;
  const std::shared_ptr<Record> record = found->second;
  if (std::exchange(record->arrivedIn, draws_) == draws_) return true;
  if (record->in(Kind::Below).lasts()) {
    pass.settle();
    record->below = nullptr;
    record->below = picture::takeTextureLike(pass.target());
    record->below->copyFrom(pass.target());
    pass.forgetState();
  }
  if (!record->in(Kind::Previous).lasts() && !record->in(Kind::Shown).lasts()) return true;
  const TexturePtr drawn = draw(*record);
  // Several things may each blend with what is below in a way of their own, so they draw again.
  const scene::Show* show = onlyShow(record->box);
  if (show != nullptr) pass.place(*drawn, show->placing(pass.view()));
  return show == nullptr;
}

}  // namespace afield::show
