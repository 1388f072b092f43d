/* Gives a target each input in the named files: one to a line, with backslash escapes. */

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "harness.h"

/* In place; returns the new length. */
static size_t unescape(char *line)
{
    char *out = line;
    for (const char *in = line; *in && *in != '\n'; in++) {
        if (*in != '\\') {
            *out++ = *in;
        } else if (*++in == 'x') {
            *out++ = (char)strtol((char[]){in[1], in[2], '\0'}, NULL, 16);
            in += 2;
        } else {
            *out++ = *in == 'n' ? '\n' : *in == 'r' ? '\r' : *in == 't' ? '\t' : *in;
        }
    }
    return (size_t)(out - line);
}

int main(int count, char **paths)
{
    char *line = NULL;
    size_t room = 0;
    size_t inputs = 0;
    for (int i = 1; i < count; i++) {
        FILE *file = fopen(paths[i], "r");
        insist(file);
        while (getline(&line, &room, file) > 0)
            if (!strchr("#\n", *line)) {
                LLVMFuzzerTestOneInput((const uint8_t *)line, unescape(line));
                inputs++;
            }
        fclose(file);
    }
    free(line);
    printf("%zu inputs replayed\n", inputs);
    return !inputs;
}
