uniform sampler2DArray atlas;

in vec3 texel_place;  // a negative layer has no gaps

void main() {
    if (texel_place.z >= 0.0 && textureLod(atlas, texel_place, 1.0).a < 0.5) discard;
}
