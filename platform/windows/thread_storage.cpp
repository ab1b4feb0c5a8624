// MinGW frees a thread's variables before a library's exit handlers run, which then read what the
// heap has left there. The linker sends the request for that here, by --wrap, so a watcher keeps
// its few bytes for each thread.

extern "C" int __wrap___mingwthr_key_dtor(unsigned long /*key*/, void (* /*destroy*/)(void*)) {
  return 0;
}
