/* SPDX-License-Identifier: GPL-2.0 */
/*
 * One row for each kind of bug: KIND(constant, id, usual fix). finding.h makes an enum from
 * these rows, and finding.c makes an array.
 */

/* clang-format off */
KIND(BUG_BUILD_FAILED, "build-failed", "Fix the first error; the others often follow from it.")
KIND(BUG_LOAD_REFUSED, "load-refused",
     "Rebuild the module for this kernel, and check its parameters.")
KIND(BUG_DEPENDENCY_FAILED, "dependency-failed",
     "First check the module that this one depends on.")
KIND(BUG_INIT_FAILS, "init-fails",
     "Find the step that returns this error. If the module needs parameters, a device or firmware, give --params, --device or --firmware.")
KIND(BUG_INIT_POSITIVE, "init-returns-positive",
     "Return 0 for success and a negative errno for failure.")
KIND(BUG_INIT_HANGS, "init-hangs",
     "Return from init promptly, and leave waiting to a thread or a work item. If it is only slow, raise --timeout.")
KIND(BUG_INIT_CRASHES, "init-crashes",
     "Check each pointer before its first use; many calls return ERR_PTR() on failure, not NULL.")
KIND(BUG_PROBE_FAILS, "probe-fails",
     "Find the step of the probe function that returns this error. If it needs firmware, give --firmware.")
KIND(BUG_NO_MATCH, "no-match",
     "Correct the vendor and device numbers in the module, or use --device to add the device that the module supports.")
KIND(BUG_SLEEPS_ATOMIC, "sleeps-while-atomic",
     "Drop the spinlock first or use a mutex. In a timer or an interrupt, allocate with GFP_ATOMIC, and move other calls that sleep to a work item.")
KIND(BUG_WARNING, "kernel-warning",
     "Read the condition at the line that the warning names; it says which rule was broken.")
KIND(BUG_CORRUPTION, "memory-corruption",
     "Check the sizes of buffers. Do not use memory after freeing it, and do not free it twice.")
KIND(BUG_LOCKING, "locking-bug",
     "Initialise each lock, release it on every path, and always take locks in the same order.")
KIND(BUG_SCRIPT_FAILS, "script-fails",
     "Repeat the script's commands in `modlab shell -m MODULE`.")
KIND(BUG_USE_CRASHES, "crashes-in-use",
     "Check the pointers on that line, and reach user memory only through functions such as copy_to_user().")
KIND(BUG_USE_HANGS, "hangs-in-use",
     "Look for a lock that is never released, or a loop that never sleeps.")
KIND(BUG_NO_EXIT, "no-exit", "Add module_exit(), even if its function has nothing to do.")
KIND(BUG_HELD_BY_MODULE, "held-by-module",
     "Unload the modules that use it first, as `modprobe -r` does.")
KIND(BUG_HELD_OPEN, "held-open", "Close the device, or end the process that has it open.")
KIND(BUG_LEAKED_REFERENCE, "leaked-reference",
     "Pair each try_module_get() with a module_put(). Better, set .owner = THIS_MODULE and let the kernel count.")
KIND(BUG_EXIT_HANGS, "exit-hangs",
     "Make sure that each wait in exit can end: a thread must test kthread_should_stop(), and no lock may still be held.")
KIND(BUG_EXIT_CRASHES, "exit-crashes",
     "In exit, undo only what init really did, in reverse order. In init, check the return value of every call that can fail.")
KIND(BUG_UNLOADS_OPEN, "unloads-while-open",
     "Set .owner = THIS_MODULE in the device's operations.")
KIND(BUG_MEMORY_LEAK, "memory-leak",
     "Free it in exit, and on each path by which init can fail.")
KIND(BUG_LEFT_THREAD, "left-thread",
     "Call kthread_stop() or kthread_destroy_worker() in exit; each waits until the thread has ended.")
KIND(BUG_LEFT_TIMER, "left-timer", "Call timer_delete_sync() or hrtimer_cancel() in exit.")
KIND(BUG_LEFT_WORK, "left-work",
     "Call cancel_delayed_work_sync() or cancel_work_sync() in exit.")
KIND(BUG_LEFT_NOTIFIER, "left-notifier", "Unregister the notifier in exit.")
KIND(BUG_LEFT_CALLBACK, "left-callback",
     "In exit, unregister the callback, or set the kernel's pointer back to its old value. After call_rcu(), wait with rcu_barrier().")
KIND(BUG_LEFT_PROC, "left-proc-entry",
     "Call proc_remove() in exit, or unregister_sysctl_table() for a sysctl.")
KIND(BUG_LEFT_SYSFS, "left-sysfs-entry",
     "Undo it in exit, with kobject_put(), sysfs_remove_group() or class_destroy().")
KIND(BUG_LEFT_DEBUGFS, "left-debugfs-entry", "Call debugfs_remove_recursive() in exit.")
KIND(BUG_LEFT_DEVICE, "left-device",
     "Unregister it in exit, with device_destroy(), misc_deregister() or the like.")
KIND(BUG_LEFT_DEVICE_NUMBER, "left-device-number",
     "Call cdev_del() and unregister_chrdev_region() in exit, or unregister_chrdev() after register_chrdev().")
KIND(BUG_LEFT_IRQ, "left-interrupt",
     "Call free_irq() with the same last argument as request_irq() had.")
KIND(BUG_LEFT_REGION, "left-region", "Call release_region() or release_mem_region() in exit.")
KIND(BUG_LEFT_DRIVER, "left-driver",
     "Unregister the driver in exit, or let a macro such as module_pci_driver() write both init and exit.")
KIND(BUG_LATE_CRASH, "crashes-after-unload",
     "In exit, unregister everything that init registered before you free any of it.")
KIND(BUG_SHUTDOWN_CRASHES, "crashes-at-shutdown",
     "Check the module's reboot notifier and shutdown method, and that exit unregisters them.")
KIND(BUG_SHUTDOWN_HANGS, "hangs-at-shutdown",
     "Check what the module's reboot notifier or shutdown method waits for.")
KIND(BUG_RELOAD_FAILS, "second-load-fails", "Make exit release everything that init acquires.")
KIND(BUG_CYCLES_FAIL, "cycles-fail",
     "Look for a resource that each load takes and does not release. Also check that init sets up a device's data before it registers the device.")
KIND(BUG_NO_ALIAS, "no-alias", "Add MODULE_DEVICE_TABLE() for the ID table.")
KIND(BUG_FIRMWARE_UNDECLARED, "firmware-undeclared",
     "Add MODULE_FIRMWARE() for each file, so that initramfs tools include it.")
KIND(BUG_UNCHECKABLE, "uncheckable",
     "Run `modlab shell -m MODULE`, and find out how the module or the script damages the guest.")
