/* The seeded inputs of src/sweep.rs, which describes them. */

#ifndef SWEEP_H
#define SWEEP_H

#include "bayeslet.h"

#ifdef __ARM_FP
enum { CASES = 200 };
#else
enum { CASES = 40 };
#endif

typedef struct {
    uint32_t state, index, count;
    float mean, sigma;
} Case;

static inline uint32_t case_bits(Case *input) {
    input->state ^= input->state << 13;
    input->state ^= input->state >> 17;
    input->state ^= input->state << 5;
    return input->state;
}

static inline float case_uniform(Case *input) {
    return (float)(case_bits(input) >> 8) / 16777216.0f;
}

static inline float case_power(Case *input, float most) {
    float root = 1.0f + most * case_uniform(input) / 4096.0f;
    for (int i = 0; i < 12; i++) {
        root *= root;
    }
    return root;
}

static inline float case_normal(Case *input) {
    int32_t sum = -1530;
    for (int word = 0; word < 3; word++) {
        for (uint32_t bits = case_bits(input); bits > 0; bits >>= 8) {
            sum += (int32_t)(bits & 0xff);
        }
    }
    return (float)sum / 256.0f;
}

static inline Case case_new(uint32_t index) {
    Case input = {.state = (index + 1) * 0x9E3779B9u, .index = index};
    input.count = (uint32_t)(2.0f * case_power(&input, 6.11f));
    input.sigma = 0.1f * case_power(&input, 4.605f);
    input.mean = 2048.0f + case_uniform(&input);
    return input;
}

static inline float case_reading(Case *input, float effect) {
    return (float)(int32_t)(input->mean + effect + input->sigma * case_normal(input) + 0.5f);
}

static inline void case_group(Case *input, uint32_t size, float effect, BayesletReadings *group) {
    bayeslet_readings_init(group, BAYESLET_SCALE_LINEAR);
    for (uint32_t i = 0; i < size; i++) {
        bayeslet_readings_push(group, case_reading(input, effect));
    }
}

static inline void case_rounded(Case *input, BayesletIntervals *intervals) {
    bayeslet_intervals_init(intervals, BAYESLET_SCALE_LINEAR, 1.0f);
    for (uint32_t i = 0; i < input->count; i++) {
        bayeslet_intervals_push(intervals, (BayesletValue){case_reading(input, 0), 0});
    }
}

static inline void case_runs(Case *input, BayesletRuns *runs) {
    bayeslet_runs_init(runs, BAYESLET_SCALE_LINEAR, (float)(input->index % 2));
    const uint32_t count = (uint32_t)(2.0f * case_power(input, 2.74f));
    const uint32_t size = input->count / count > 2 ? input->count / count : 2;
    const float between = 2.0f * input->sigma * case_uniform(input);
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t lost = case_bits(input) % 4 * (input->index / 2 % 2);
        const float effect = between * case_normal(input);
        BayesletReadings run;
        case_group(input, size > lost ? size - lost : 1, effect, &run);
        bayeslet_runs_add(runs, &run);
    }
}

#endif
