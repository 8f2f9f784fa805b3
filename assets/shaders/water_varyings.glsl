// What moving water's vertex shader hands to its fragment shader, beside the terrain's own.
VARYING vec4 pattern;  // xy: where it is in the pattern of ripples and foam; zw: how fast that moves
VARYING vec2 churn;    // x: its foam; y: how much body it has, since a film is nearly clear
