/* A stand-in for NVIDIA's management library, with the signatures and codes of nvml.h.
 *
 * Handle 1 is a GPU in use, 2 reads N/A, 3 is in MIG mode with the instances 4 and 5, and index 3
 * is lost. With FAKE_NVML set it sees them all. Otherwise, like the driver, it sees only devices
 * whose nodes are in /dev.
 */
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { OK = 0, NOT_SUPPORTED = 3, NO_PERMISSION = 4, NOT_FOUND = 6, NOT_LOADED = 9, LOST = 15 };
enum { INSUFFICIENT_SIZE = 7 };
typedef unsigned long long bytes;
static const char *uuids[] = {"", "GPU-busy", "GPU-quiet", "GPU-split", "MIG-one", "MIG-two"};
static const char *nodes[] = {"/dev/nvidia-uvm", "/dev/nvidia7", "/dev/nvidia6", "/dev/nvidia5",
                              "/dev/nvidia-caps/nvidia-cap41", "/dev/nvidia-caps/nvidia-cap51"};

static int visible(long device) { return getenv("FAKE_NVML") || !access(nodes[device], F_OK); }

int nvmlInit_v2(void) { return visible(0) ? OK : NOT_LOADED; }
int nvmlInitWithFlags(unsigned flags) { return nvmlInit_v2(); }
int nvmlShutdown(void) { return OK; }
int nvmlDeviceGetCount_v2(unsigned *count) { *count = 4; return OK; }
int nvmlDeviceGetUUID(long d, char *out, unsigned n) { snprintf(out, n, "%s", uuids[d]); return OK; }
int nvmlDeviceGetName(long d, char *out, unsigned n) { snprintf(out, n, "Card"); return OK; }
int nvmlDeviceGetMinorNumber(long d, unsigned *out) { *out = 8 - d; return OK; }
int nvmlDeviceGetGpuInstanceId(long d, unsigned *out) { *out = d; return OK; }
int nvmlDeviceGetComputeInstanceId(long d, unsigned *out) { *out = 0; return OK; }
int nvmlDeviceGetMaxMigDeviceCount(long d, unsigned *out) { *out = d == 3 ? 7 : 0; return OK; }

int nvmlDeviceGetHandleByIndex_v2(unsigned index, long *out) {
    *out = index + 1;
    return index == 3 ? LOST : visible(*out) ? OK : NO_PERMISSION;
}
int nvmlDeviceGetMigMode(long d, unsigned *now, unsigned *pending) {
    *now = *pending = d == 3;
    return d == 2 ? NOT_SUPPORTED : OK;
}
int nvmlDeviceGetMigDeviceHandleByIndex(long d, unsigned slot, long *out) {
    *out = 4 + slot;
    return slot < 2 && visible(*out) ? OK : NOT_FOUND;
}
int nvmlDeviceGetUtilizationRates(long d, unsigned *out) {
    out[0] = 75;
    return d == 1 ? OK : NOT_SUPPORTED;
}
int nvmlDeviceGetMemoryInfo(long d, bytes *out) {
    out[0] = 16ULL << 30;
    out[2] = d == 5 ? 8ULL << 30 : 1 << 20;
    return d == 2 ? NOT_SUPPORTED : OK;
}
int nvmlDeviceGetTemperature(long d, int sensor, unsigned *out) {
    *out = 60;
    return d == 2 ? NOT_SUPPORTED : OK;
}
int nvmlDeviceGetComputeRunningProcesses_v3(long d, unsigned *count, unsigned *out) {
    *count = d == 1;
    if (d == 1 && !out) return INSUFFICIENT_SIZE;
    if (d == 1) out[0] = 1234;
    return OK;
}
