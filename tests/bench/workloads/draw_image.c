// draw_image FILE: writes the picture that decode_image reads, as PNG or JPEG by FILE's suffix.
// Waves, edges and a little noise make it compress about as a photograph does.
#define STB_IMAGE_WRITE_IMPLEMENTATION
#include <math.h>
#include <stb/stb_image_write.h>
#include <string.h>

enum {
    WIDTH = 640,
    HEIGHT = 480,
    CHANNELS = 3,
    JPEG_QUALITY = 90
};

int main(int argc, char **argv)
{
    static unsigned char pixels[HEIGHT][WIDTH][CHANNELS];
    unsigned noise = 1;
    for (int y = 0; y < HEIGHT; y++) {
        for (int x = 0; x < WIDTH; x++) {
            for (int channel = 0; channel < CHANNELS; channel++) {
                noise = noise * 1103515245 + 12345;
                double wave = sin(x / (17.0 + channel * 9)) * cos(y / (29.0 - channel * 5));
                int edge = (x / 53 + y / 41) % 2 * 40;
                pixels[y][x][channel] = (unsigned char)(90 + 80 * wave + edge + (noise >> 29));
            }
        }
    }
    if (argc != 2)
        return 2;
    if (strcmp(argv[1] + strlen(argv[1]) - strlen("png"), "png") == 0)
        return !stbi_write_png(argv[1], WIDTH, HEIGHT, CHANNELS, pixels, WIDTH * CHANNELS);
    return !stbi_write_jpg(argv[1], WIDTH, HEIGHT, CHANNELS, pixels, JPEG_QUALITY);
}
