#include "adapter/resource_mgr.h"

#include "adapter/device.h"
#include "adapter/op.h"

namespace oplink {

constexpr std::string_view kPrivate = "_oplink_";

class Resources {
 public:
  using Resource = Counted<tensorflow::ResourceBase>;

  void Add(std::string_view name, uint64_t type, Resource resource, int64_t pieces) {
    const Writing writing(lock_);
    entries_.push_back({name, type, std::move(resource), 1, pieces});
  }

  Resource Find(std::string_view name, uint64_t type) {
    const Reading reading(lock_);
    const Entry* entry = Named(name);
    return entry && entry->type == type ? entry->resource : Resource();
  }

  int64_t Pieces(std::string_view name) {
    const Reading reading(lock_);
    const Entry* entry = Named(name);
    return entry ? entry->pieces : kUncounted;
  }

  // Counts a holder in or out, and drops the resource with the last. False if it is not there.
  bool Hold(std::string_view name, int change) {
    Resource dropped;  // after the lock is released, as freeing a model takes a while
    const Writing writing(lock_);
    Entry* entry = Named(name);
    if (entry && !(entry->holders += change)) {
      dropped = std::move(entry->resource);
      *entry = std::move(entries_.back());
      entries_.pop_back();
    }
    return entry;
  }

 private:
  struct Entry {
    std::string name;
    uint64_t type;
    Resource resource;
    int holders;
    int64_t pieces;
  };

  Entry* Named(std::string_view name) {
    for (Entry& entry : entries_) {
      if (name == entry.name) return &entry;
    }
    return nullptr;
  }

  SRWLOCK lock_;
  std::vector<Entry> entries_;
};

[[clang::no_destroy]] static constinit Resources resources;

static tensorflow::Status NoSuchResource(std::string_view container, std::string_view name,
                                         tensorflow::TypeIndex type) {
  return Error(TF_NOT_FOUND, "Resource ", container, "/", name, "/", type.name_,
               " does not exist.");
}

int64_t PiecesOfResource(std::string_view name) { return resources.Pieces(name); }

bool HoldResource(std::string_view name, int change) { return resources.Hold(name, change); }

}  // namespace oplink

namespace tensorflow {

using oplink::resources;

ResourceHandle::ResourceHandle() {}
ResourceHandle::~ResourceHandle() {}

Status ContainerInfo::Init(ResourceMgr* manager, const NodeDef& node,
                           bool use_node_name_as_default) {
  static constinit uint64_t count = 0;
  return oplink::AsStatus([&] {
    const std::string& container = node.attrs().Get("container").text;
    const bool shared = use_node_name_as_default || !node.attrs().Get("shared_name").text.empty();
    // SentencePiece's resource never changes, so a copy serves as well.
    if (shared && !oplink::kRunsUpstream) oplink::Unsupported("resources that are shared by name");
    rmgr_ = manager;
    container_ = container.empty() ? manager->default_container_ : container;
    name_ = oplink::Cat(oplink::kPrivate, __atomic_add_fetch(&count, 1, __ATOMIC_RELAXED));
    resource_is_private_to_kernel_ = true;
  });
}

Status ResourceMgr::DoCreate(const std::string&, TypeIndex type, const std::string& name,
                             ResourceBase* resource, bool owns_resource) {
  if (!owns_resource) oplink::Unsupported("resources that the manager does not own");
  if (!std::string_view(name).starts_with(oplink::kPrivate)) {
    oplink::Unsupported("resources that are shared by name");
  }
  resources.Add(name, type.hash_, oplink::Counted(resource),
                static_cast<oplink::NodeResources*>(this)->pieces);
  return {};
}

Status ResourceMgr::DoLookup(const std::string& container, TypeIndex type, const std::string& name,
                             ResourceBase** resource) const {
  const oplink::Counted found = resources.Find(name, type.hash_);
  if (!found) return oplink::NoSuchResource(container, name, type);
  found->Ref();
  *resource = found.get();
  return {};
}

Status ResourceMgr::DoDelete(const std::string& container, TypeIndex type,
                             const std::string& name) {
  return resources.Hold(name, -1) ? Status() : oplink::NoSuchResource(container, name, type);
}

struct DtypeAndPartialTensorShape;
class ManagedStackTrace;

EXPORT ResourceHandle MakeResourceHandle(const std::string& container, const std::string& name,
                                         const DeviceBase&, const TypeIndex& type,
                                         const std::vector<DtypeAndPartialTensorShape>&,
                                         const std::optional<ManagedStackTrace>&) {
  ResourceHandle handle;
  handle.container_ = container;
  handle.name_ = name;
  handle.hash_code_ = type.hash_;
  return handle;
}

}  // namespace tensorflow
