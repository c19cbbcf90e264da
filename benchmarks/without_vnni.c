/* Hides AVX-512, AMX and VNNI from a process, so that its libraries choose their AVX2 kernels.
 * It needs Linux and a processor with the flag `cpuid_fault`.
 *
 *     cc -shared -fPIC -o without_vnni.so benchmarks/without_vnni.c
 *     LD_PRELOAD=$PWD/without_vnni.so python -m benchmarks.speed
 */
#define _GNU_SOURCE
#include <asm/prctl.h>
#include <cpuid.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

static const unsigned short CPUID_OPCODE = 0xA20F;
static const unsigned EXTENDED_FEATURES = 7;
static const unsigned AVX512_EBX = 0xDC230000, AVX512_ECX = 0x00005842, AVX512_AMX_EDX = 0x03C0010C;

static long allow_cpuid(int allowed) { return syscall(SYS_arch_prctl, ARCH_SET_CPUID, allowed); }

static void answer_cpuid(int number, siginfo_t *info, void *context) {
    greg_t *registers = ((ucontext_t *)context)->uc_mcontext.gregs;
    if (info->si_code != SI_KERNEL || *(unsigned short *)registers[REG_RIP] != CPUID_OPCODE) {
        signal(number, SIG_DFL); /* A real fault, which now happens again. */
        return;
    }
    unsigned leaf = registers[REG_RAX], subleaf = registers[REG_RCX], a, b, c, d;
    allow_cpuid(1);
    __cpuid_count(leaf, subleaf, a, b, c, d);
    allow_cpuid(0);
    if (leaf == EXTENDED_FEATURES && subleaf == 0)
        b &= ~AVX512_EBX, c &= ~AVX512_ECX, d &= ~AVX512_AMX_EDX;
    else if (leaf == EXTENDED_FEATURES)
        a = b = c = d = 0; /* AVX-VNNI, and all that is newer. */
    registers[REG_RAX] = a, registers[REG_RBX] = b, registers[REG_RCX] = c, registers[REG_RDX] = d;
    registers[REG_RIP] += sizeof CPUID_OPCODE;
}

__attribute__((constructor)) static void start(void) {
    struct sigaction action = {.sa_sigaction = answer_cpuid, .sa_flags = SA_SIGINFO};
    if (sigaction(SIGSEGV, &action, NULL) || allow_cpuid(0)) {
        perror("This system cannot hide the processor's features");
        exit(2);
    }
}
