#include "flat.vert"
