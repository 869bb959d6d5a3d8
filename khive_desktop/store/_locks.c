/* Makes SQLite take "open file description" locks, by replacing four of its system calls. locks.py says why.
 *
 * This is C because SQLite makes these calls while it holds its own mutexes, where waiting for Python's GIL could
 * deadlock.
 */

#define PY_SSIZE_T_CLEAN
#include <Python.h>

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdarg.h>
#include <sys/stat.h>
#include <unistd.h>

typedef void (*SystemCall)(void);

/* The start of sqlite3_vfs, whose layout SQLite promises to keep. */
typedef struct Vfs {
    int version, file_size, longest_path;
    void *next, *name, *data;
    void *methods_of_versions_1_and_2[13];
    int (*set_system_call)(struct Vfs *, const char *, SystemCall);
} Vfs;

/* Each file that SQLite opens is opened a second time, and that twin carries its locks. SQLite's own descriptor would
 * not do: it gets mapped into memory, and a forked child's copy of the mapping would keep the locks alive. */
typedef struct Twin {
    int original, descriptor;
    dev_t serial;
    struct Twin *next;
} Twin;

static Twin *twins;
static dev_t last_serial;
static pthread_mutex_t twins_mutex = PTHREAD_MUTEX_INITIALIZER;

static void lock_twins(void) { pthread_mutex_lock(&twins_mutex); }

static void unlock_twins(void) { pthread_mutex_unlock(&twins_mutex); }

/* The link that leads to the twin, or else the NULL at the end of the list. */
static Twin **link_to(int original) {
    Twin **link = &twins;
    while (*link && (*link)->original != original) link = &(*link)->next;
    return link;
}

/* A descriptor has no twin if it was opened before `install`, or before a fork. */
static int find_twin(int original, Twin *found) {
    lock_twins();
    Twin *twin = *link_to(original);
    if (twin) *found = *twin;
    unlock_twins();
    return twin != NULL;
}

static void drop_twin(Twin **link) {
    Twin *twin = *link;
    *link = twin->next;
    close(twin->descriptor);
    free(twin);
}

static void drop_twins_in_child(void) {
    while (twins) drop_twin(&twins);
    unlock_twins();
}

/* Returns 0, or an errno. */
static int add_twin(int original, const struct stat *status, const char *path, int flags) {
    Twin *twin = malloc(sizeof *twin);
    if (!twin) return ENOMEM;
    int descriptor = open(path, (flags & O_ACCMODE) | O_CLOEXEC);
    if (descriptor < 0) {
        int error = errno;
        free(twin);
        return error;
    }
    *twin = (Twin){.original = original, .descriptor = descriptor, .serial = ++last_serial, .next = twins};
    twins = twin;
    struct stat again;
    if (fstat(descriptor, &again) == 0 && again.st_dev == status->st_dev && again.st_ino == status->st_ino) return 0;
    /* The file was replaced between the two openings. This error makes SQLite try again. */
    drop_twin(&twins);
    return EINTR;
}

static int open_with_twin(const char *path, int flags, int mode) {
    int original = open(path, flags, mode);
    struct stat status;
    if (original < 0 || fstat(original, &status) != 0 || !S_ISREG(status.st_mode)) return original;
    lock_twins();
    int error = add_twin(original, &status, path, flags);
    unlock_twins();
    if (!error) return original;
    close(original);
    errno = error;
    return -1;
}

static int close_with_twin(int original) {
    lock_twins();
    Twin **link = link_to(original);
    if (*link) {
        /* Closing is not enough while a child that is being started still has a copy. */
        struct flock everything = {.l_type = F_UNLCK, .l_whence = SEEK_SET};
        fcntl((*link)->descriptor, F_OFD_SETLK, &everything);
        drop_twin(link);
    }
    unlock_twins();
    return close(original);
}

/* Connections to one device and inode share their locks inside SQLite, as is right for locks that belong to the
 * process. With a device number of its own, each one locks for itself, like a separate program. */
static int fstat_as_unshared(int original, struct stat *status) {
    Twin twin;
    int result = fstat(original, status);
    if (result == 0 && find_twin(original, &twin)) status->st_dev = ~twin.serial;
    return result;
}

static int fcntl_on_twin(int original, int command, ...) {
    va_list arguments;
    va_start(arguments, command);
    void *argument = va_arg(arguments, void *);
    va_end(arguments);

    Twin twin;
    int is_about_locks = command == F_GETLK || command == F_SETLK || command == F_SETLKW;
    if (!is_about_locks || !find_twin(original, &twin)) return fcntl(original, command, argument);
    struct flock *lock = argument;
    lock->l_pid = 0;
    if (command == F_GETLK) return fcntl(twin.descriptor, F_OFD_GETLK, lock);
    return fcntl(twin.descriptor, command == F_SETLK ? F_OFD_SETLK : F_OFD_SETLKW, lock);
}

static PyObject *install(PyObject *module, PyObject *arguments) {
    static int is_installed;
    const char *library_path;
    if (!PyArg_ParseTuple(arguments, "y", &library_path)) return NULL;
    if (is_installed) Py_RETURN_NONE;

    void *library = dlopen(library_path, RTLD_LAZY | RTLD_NOLOAD);
    Vfs *(*find_vfs)(const char *) = library ? dlsym(library, "sqlite3_vfs_find") : NULL;
    Vfs *vfs = find_vfs ? find_vfs("unix") : NULL;
    /* "open" comes last, so that no file has a twin before the others can deal with it. */
    if (!vfs || vfs->version < 3 || pthread_atfork(lock_twins, unlock_twins, drop_twins_in_child)
        || vfs->set_system_call(vfs, "close", (SystemCall)close_with_twin)
        || vfs->set_system_call(vfs, "fstat", (SystemCall)fstat_as_unshared)
        || vfs->set_system_call(vfs, "fcntl", (SystemCall)fcntl_on_twin)
        || vfs->set_system_call(vfs, "open", (SystemCall)open_with_twin)) {
        return PyErr_Format(PyExc_ImportError, "%s does not let its file locks be made safe", library_path);
    }
    is_installed = 1;
    Py_RETURN_NONE;
}

static PyObject *set_lock(PyObject *module, PyObject *arguments) {
    int descriptor, offset, is_wanted;
    if (!PyArg_ParseTuple(arguments, "iip", &descriptor, &offset, &is_wanted)) return NULL;
    struct flock lock = {.l_type = is_wanted ? F_WRLCK : F_UNLCK, .l_whence = SEEK_SET, .l_start = offset, .l_len = 1};
    if (fcntl(descriptor, F_OFD_SETLK, &lock) != 0) return PyErr_SetFromErrno(PyExc_OSError);
    Py_RETURN_NONE;
}

static PyObject *is_locked(PyObject *module, PyObject *arguments) {
    int descriptor, offset;
    if (!PyArg_ParseTuple(arguments, "ii", &descriptor, &offset)) return NULL;
    struct flock lock = {.l_type = F_WRLCK, .l_whence = SEEK_SET, .l_start = offset, .l_len = 1};
    if (fcntl(descriptor, F_OFD_GETLK, &lock) != 0) return PyErr_SetFromErrno(PyExc_OSError);
    return PyBool_FromLong(lock.l_type != F_UNLCK);
}

static PyMethodDef functions[] = {
    {"install", install, METH_VARARGS, NULL},
    {"set_lock", set_lock, METH_VARARGS, NULL},
    {"is_locked", is_locked, METH_VARARGS, NULL},
    {NULL},
};

static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "_locks", .m_size = -1, .m_methods = functions};

PyMODINIT_FUNC PyInit__locks(void) { return PyModule_Create(&definition); }
