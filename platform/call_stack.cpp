#include "platform/call_stack.hpp"

#include <fmt/format.h>

#include "platform/native_stack.hpp"

namespace twinbench::platform {
namespace {

// Python's C interface, from 3.9 on. To us each of its objects is a plain pointer.
template <class Result = void*, class... Arguments>
Result python(const char* name, Arguments... arguments) {
  return reinterpret_cast<Result (*)(Arguments...)>(python_symbol(name))(arguments...);
}

std::string attribute_of(void* object, const char* name) {
  void* value = python("PyObject_GetAttrString", object, name);
  const char* text = value == nullptr ? nullptr : python<const char*>("PyUnicode_AsUTF8", value);
  if (text == nullptr) python<void>("PyErr_Clear");
  std::string copy = text == nullptr ? "?" : text;
  python<void>("Py_DecRef", value);
  return copy;
}

void* first_python_thread() {
  void* first = nullptr;  // the last in the list
  for (void* thread = python("PyInterpreterState_ThreadHead", python("PyInterpreterState_Main"));
       thread != nullptr; thread = python("PyThreadState_Next", thread))
    first = thread;
  return first;
}

std::vector<std::string> python_frames(PythonFrames whose) {
  static const bool kHasPython = python_symbol("PyThreadState_GetFrame") != nullptr;
  if (!kHasPython || python<int>("Py_IsInitialized") == 0 ||
      (whose == PythonFrames::own && python("PyGILState_GetThisThreadState") == nullptr))
    return {};
  const int lock = python<int>("PyGILState_Ensure");
  void* frame = python("PyThreadState_GetFrame", python("PyThreadState_Get"));
  if (frame == nullptr && whose == PythonFrames::own_or_first)
    frame = python("PyThreadState_GetFrame", first_python_thread());
  std::vector<std::string> lines;
  while (frame != nullptr) {
    void* code = python("PyFrame_GetCode", frame);
    lines.push_back(fmt::format("{}:{} in {}", attribute_of(code, "co_filename"),
                                python<int>("PyFrame_GetLineNumber", frame),
                                attribute_of(code, "co_name")));
    void* outer = python("PyFrame_GetBack", frame);
    for (void* object : {code, frame}) python<void>("Py_DecRef", object);
    frame = outer;
  }
  python<void>("PyGILState_Release", lock);
  return lines;
}

}  // namespace

std::vector<std::string> CallStack::frames() const {
  // The frames of a framework would crowd the program's own out.
  std::vector<std::string> lines = python;
  std::erase_if(lines, [](const std::string& line) {
    return line.find("-packages/") != std::string::npos ||
           line.find("-packages\\") != std::string::npos;
  });
  if (!python.empty()) return lines.empty() ? python : lines;
  for (int at = 0; at < depth; ++at) {
    if (const auto place = place_of_call(addresses.at(at))) lines.push_back(*place);
  }
  return lines;
}

CallStack call_stack(PythonFrames whose) {
  CallStack stack{.python = python_frames(whose)};
  stack.depth = return_addresses(stack.addresses);
  return stack;
}

}  // namespace twinbench::platform
