/* What the search for floating point must find in every build, or it is blind there. */
#include <math.h>

int planted_arithmetic(int value);
double planted_call(double value);

int planted_arithmetic(int value) {
    return (int)((float)value * 0.3F);
}

double planted_call(double value) {
    return sin(value);
}
