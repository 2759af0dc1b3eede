/* Times the application's own routines, and then asks the library for sigma. */

#include "board.h"
#include "print.h"
#include <math.h>
#include <string.h>

#ifndef ALONE
#include "bayeslet.h"
#endif

static volatile float x = 0.7f, y = 0.3f, real;
static volatile double wide = 0.7;
static volatile uint64_t whole = 1000000007;
static uint32_t from[64], to[64];

#define TIME(name, work)                                                                           \
    do {                                                                                           \
        const uint32_t start = board_ticks();                                                      \
        work;                                                                                      \
        const uint32_t ticks = board_ticks() - start;                                              \
        print(name " ");                                                                           \
        print_count(ticks);                                                                        \
        print("\n");                                                                               \
    } while (0)

__attribute__((noinline)) static void time_own_routines(void) {
    TIME("sinf", real = sinf(x));
    TIME("expf", real = expf(x));
    TIME("sqrtf", real = sqrtf(x));
    TIME("fmodf", real = fmodf(x, y));
    TIME("fmaxf", real = fmaxf(x, y));
    TIME("float", real = x * y + x / y);
    TIME("double", wide = wide / 3 + 1);
    TIME("division", whole = whole * whole / 1001);
    TIME("memcpy", memcpy(to, from, sizeof to));
    TIME("memmove", memmove(to + 1, to, sizeof to - sizeof *to));
    TIME("memset", memset(to, 1, sizeof to));
}

int main(void) {
    time_own_routines();
#ifndef ALONE
    static const float potassium[] = {4.0f, 3.9f, 4.0f, 4.0f, 4.7f, 4.2f};
    static const BayesletModel model = {0};
    BayesletReadings readings;
    BayesletSummary sigma = {0};
    bayeslet_readings_init(&readings, BAYESLET_SCALE_LINEAR);
    for (size_t i = 0; i < sizeof potassium / sizeof *potassium; i++) {
        bayeslet_readings_push(&readings, potassium[i]);
    }
    TIME("bayeslet", bayeslet_readings_sigma(&readings, &model, 0.95f, &sigma));
    /* The chi-square closed form puts the median at 0.31557. */
    return !(sigma.median > 0.315f && sigma.median < 0.316f);
#endif
}
