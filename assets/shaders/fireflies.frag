#include "lamp_points.frag"
