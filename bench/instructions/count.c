//go:build ignore

// A qemu-user plugin that ends a run with the line "instructions: N" on standard error.
//
// qemu's translated code adds each block's length to a counter as it enters the
// block. That addition is not atomic, so each count assumes one busy thread.
#include <inttypes.h>
#include <stdio.h>

// Debian ships no qemu-plugin.h, so these are the parts in use of its interface
// in qemu 7 and 8.
typedef uint64_t plugin_id;
struct qemu_plugin_tb;
enum qemu_plugin_op { QEMU_PLUGIN_INLINE_ADD_U64 };
extern size_t qemu_plugin_tb_n_insns(const struct qemu_plugin_tb *tb);
extern void qemu_plugin_register_vcpu_tb_trans_cb(plugin_id id, void (*cb)(plugin_id, struct qemu_plugin_tb *));
extern void qemu_plugin_register_vcpu_tb_exec_inline(struct qemu_plugin_tb *tb, enum qemu_plugin_op op, void *counter, uint64_t amount);
extern void qemu_plugin_register_atexit_cb(plugin_id id, void (*cb)(plugin_id, void *), void *data);

const int qemu_plugin_version = 1;

static uint64_t instructions;

static void instrument(plugin_id id, struct qemu_plugin_tb *tb) {
	qemu_plugin_register_vcpu_tb_exec_inline(tb, QEMU_PLUGIN_INLINE_ADD_U64, &instructions, qemu_plugin_tb_n_insns(tb));
}

static void report(plugin_id id, void *data) {
	fprintf(stderr, "instructions: %" PRIu64 "\n", instructions);
}

int qemu_plugin_install(plugin_id id, const void *info, int argc, char **argv) {
	qemu_plugin_register_vcpu_tb_trans_cb(id, instrument);
	qemu_plugin_register_atexit_cb(id, report, NULL);
	return 0;
}
