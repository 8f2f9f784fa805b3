// Noise that is carried along by a flow. It would stretch without end, so two copies take turns:
// each starts afresh while it is faded out.
vec4 drifting_noise(sampler2D noise, vec2 place, vec2 velocity) {
    const float DRIFT_S = 0.7;
    float phase = fract(eye.w / DRIFT_S), other = fract(phase + 0.5), blend = abs(2.0 * phase - 1.0);
    vec4 one = texture(noise, place - velocity * DRIFT_S * (phase - 0.5));
    vec4 two = texture(noise, place - velocity * DRIFT_S * (other - 0.5) + 0.5);
    return (mix(one, two, blend) - 0.5) * inversesqrt(1.0 - 2.0 * blend * (1.0 - blend));
}

// From 0 in calm water to 1 in a fall, by the speed in metres a second.
float rush_of(vec2 current) { return smoothstep(0.6, 2.6, length(current)); }

vec4 river_ripples(sampler2D noise, vec2 place, vec2 current) {
    return drifting_noise(noise, place / 256.0, current * (0.6 / VOXEL_M / 256.0));
}

// Flecks ride on a calm river, and gather into white water.
float river_foam(vec4 ripples, vec2 current) {
    float crest = 0.7 * ripples.r + 0.6 * ripples.b + 0.13 * min(length(current) / CURRENT_STEP, 1.0);
    float rush = rush_of(current);
    return smoothstep(0.38, 0.68 + 0.3 * rush, crest * (1.0 + 0.5 * rush) + 0.62 * rush) * 0.92;
}
