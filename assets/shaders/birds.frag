#include "backdrop.frag"
