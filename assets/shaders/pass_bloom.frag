// One step of a chain that shrinks the brightest light and then grows it again, which spreads it wide.
uniform sampler2D source;
uniform sampler2D smaller;  // on the way back up

in vec2 spot;
out vec4 color;

vec3 around(sampler2D picture, float texels) {
    vec2 reach = texels / vec2(textureSize(picture, 0));
    vec3 sum = vec3(0.0);
    for (int n = 0; n < 4; n++) {
        vec3 tap = textureLod(picture, spot + reach * (vec2(n & 1, n >> 1) * 2.0 - 1.0), 0.0).rgb;
#ifdef BRIGHTEST
        tap = clamp(tap, 0.0, 30.0);
        tap *= 0.08 + 2.4 * smoothstep(1.0, 4.0, max(max(tap.r, tap.g), tap.b));
#endif
        sum += tap / 4.0;
    }
    return sum;
}

void main() {
#ifdef GROWING
    color = vec4(mix(around(source, 0.5), around(smaller, 0.75), 0.68), 1.0);
#else
    color = vec4(around(source, 1.0), 1.0);
#endif
}
