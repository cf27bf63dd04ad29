// The resources that op libraries make, which are SentencePiece's models.
//
// The C API does not tell one session from another, so a name cannot say whose a resource is.
// Each kernel therefore has its own, under a name that no other in the process gets. It lives as
// long as that kernel or any tensor that holds its handle.
#pragma once

#include "adapter/attrs.h"
#include "adapter/resource_handle.h"

namespace tensorflow {

// Every node has one. Inline code holds its lock while it loads a model, so that stops no other.
class ResourceMgr {
 public:
  std::string default_container_ = "localhost";
  mutable mutex mu_;
  oplink::Unused<104> unused_containers_;

 private:
  EXPORT Status DoCreate(const std::string& container, TypeIndex type, const std::string& name,
                         ResourceBase* resource, bool owns_resource);
  EXPORT Status DoLookup(const std::string& container, TypeIndex type, const std::string& name,
                         ResourceBase** resource) const;
  EXPORT Status DoDelete(const std::string& container, TypeIndex type, const std::string& name);
};

class ContainerInfo {
 public:
  EXPORT Status Init(ResourceMgr* manager, const NodeDef& node, bool use_node_name_as_default);

 private:
  ResourceMgr* rmgr_;
  std::string container_;
  std::string name_;
  bool resource_is_private_to_kernel_;
};

}  // namespace tensorflow

namespace oplink {

inline constexpr int64_t kUncounted = -1;

class NodeResources final : public tensorflow::ResourceMgr {
 public:
  // How many pieces the node's model has, once a guard has counted them.
  int64_t pieces = kUncounted;
};

// The same of the node that made the resource with this name.
int64_t PiecesOfResource(std::string_view name);

// Counts a holder of the resource in or out. False if there is no such resource.
bool HoldResource(std::string_view name, int change);

// The first handle in a tensor of the core's. The place of any other is unknown.
tensorflow::ResourceHandle ReadHostHandle(const HostTensor& tensor);

// A scalar tensor of the core's for `handle`.
HostTensor HostHandle(const tensorflow::ResourceHandle& handle, TF_OpKernelContext* context,
                      const HostStatus& status);

}  // namespace oplink
