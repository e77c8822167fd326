//! Puts our [`Kernels`] into the graphs that llama.cpp computes on the CPU.
//!
//! ggml shows each node to a callback before it computes a graph. There a node that we can do faster
//! becomes a custom operation, which ggml's own threads then run. All other nodes stay as they are.

#![allow(unsafe_code)]

use std::cell::Cell;
use std::ffi::{c_int, c_void};
use std::slice;
use std::sync::atomic::AtomicU32;

use levpro_kernels::{Attention, Heads, Kernels, Product, Tasks};
use llama_cpp_sys_2 as sys;
use sys::ggml_tensor as Tensor;

type Compute = unsafe extern "C" fn(*mut Tensor, c_int, c_int, *mut c_void);

/// The start of a custom node's `op_params`, as ggml's private `ggml_custom_op_params` has it.
#[repr(C)]
struct CustomOperation {
    compute: Compute,
    threads: c_int,
    kernels: *mut c_void,
}

const ALL_THREADS: c_int = -1;
/// Places in `op_params` that ggml leaves free.
const SCALE: usize = 14;
const CLAIMED: usize = 15;

/// A `ggml_backend_sched_eval_callback`. It asks for no results, so the graph is computed in one go.
///
/// # Safety
/// `node` is allocated, on the CPU and not yet being computed. `kernels` outlives its graph.
pub(crate) unsafe extern "C" fn adopt(node: *mut Tensor, _is_asking: bool, kernels: *mut c_void) -> bool {
    // SAFETY: no other thread has the node yet, and its sources are in the same graph or are weights.
    unsafe {
        let node = &mut *node;
        let compute: Option<Compute> = match node.op {
            sys::GGML_OP_MUL_MAT if is_product(node) => Some(multiply),
            sys::GGML_OP_FLASH_ATTN_EXT if is_attention(node) => Some(attend),
            _ => None,
        };
        if let Some(compute) = compute {
            node.op = sys::GGML_OP_CUSTOM;
            node.op_params[SCALE] = node.op_params[0];
            let operation = CustomOperation { compute, threads: ALL_THREADS, kernels };
            node.op_params.as_mut_ptr().cast::<CustomOperation>().write_unaligned(operation);
        }
        // llama.cpp computes a graph many times, and has no custom nodes of its own.
        if node.op == sys::GGML_OP_CUSTOM {
            node.op_params[CLAIMED] = 0;
        }
    }
    false
}

unsafe fn is_product(node: &Tensor) -> bool {
    // SAFETY: a product has two sources.
    unsafe {
        let (weights, input) = (&*node.src[0], &*node.src[1]);
        let [width, rows, 1, 1] = shape(weights) else { return false };
        weights.type_ == sys::GGML_TYPE_Q4_0
            && Product::supports(rows, width)
            && sys::ggml_is_contiguous(weights)
            // Weights that llama.cpp has repacked are in a buffer of another kind.
            && sys::ggml_backend_buffer_is_host(weights.buffer)
            && input.type_ == sys::GGML_TYPE_F32
            && sys::ggml_is_contiguous(input)
    }
}

unsafe fn is_attention(node: &Tensor) -> bool {
    // SAFETY: a source is null or a tensor.
    let sources = [0, 1, 2, 3, 4].map(|index| unsafe { node.src[index].as_ref() });
    // A fifth source would be sinks, and the second and third parameters are ALiBi and soft-capping.
    let [Some(queries), Some(keys), Some(values), Some(mask), None] = sources else { return false };
    let [key_size, cached, _, 1] = shape(keys) else { return false };
    let has_rows_of = |tensor: &Tensor, kind, size| tensor.type_ == kind && tensor.nb[0] == size;
    node.op_params[1..3] == [0, 0]
        && has_rows_of(queries, sys::GGML_TYPE_F32, 4)
        && [keys, values, mask].iter().all(|tensor| has_rows_of(tensor, sys::GGML_TYPE_F16, 2))
        && values.ne[2] == keys.ne[2]
        && matches!(shape(mask), [width, _, 1, 1] if width == cached)
        && Attention::supports(cached, key_size, shape(values)[0])
}

unsafe extern "C" fn multiply(node: *mut Tensor, _thread: c_int, threads: c_int, kernels: *mut c_void) {
    // SAFETY: `is_product` checked the types and layouts, and ggml has computed the sources.
    unsafe {
        let (weights, input) = (&*(*node).src[0], &*(*node).src[1]);
        let (output, tasks) = shared_parts(node, threads);
        Product { weights: data(weights), input: data(input), width: shape(weights)[0], output, tasks }
            .compute(*kernels.cast::<Kernels>());
    }
}

unsafe extern "C" fn attend(node: *mut Tensor, _thread: c_int, threads: c_int, kernels: *mut c_void) {
    // SAFETY: `is_attention` checked the types and layouts, and ggml has computed the sources.
    unsafe {
        let [queries, keys, values, mask] = [0, 1, 2, 3].map(|index| &*(*node).src[index]);
        let (queries, keys, values) = (heads(queries), heads(keys), heads(values));
        let scale = f32::from_bits((*node).op_params[SCALE].cast_unsigned());
        let (output, tasks) = shared_parts(node, threads);
        Attention { queries, keys, values, mask: data(mask), scale, output, tasks }
            .compute(*kernels.cast::<Kernels>());
    }
}

/// What all threads of a node write to.
unsafe fn shared_parts<'a>(node: *mut Tensor, threads: c_int) -> (&'a [Cell<f32>], Tasks<'a>) {
    // SAFETY: the result overlaps no source, and a task, which one thread claims, has its own part of it.
    unsafe {
        let output = slice::from_raw_parts((*node).data.cast(), sys::ggml_nelements(node) as usize);
        let claimed = AtomicU32::from_ptr((&raw mut (*node).op_params[CLAIMED]).cast());
        (output, Tasks { claimed, threads: threads as usize })
    }
}

unsafe fn heads<T>(tensor: &Tensor) -> Heads<'_, T> {
    let [size, tokens, heads, _] = shape(tensor);
    let [_, token_stride, head_stride, _] = tensor.nb.map(|bytes| bytes / size_of::<T>());
    // SAFETY: the caller names the tensor's type.
    Heads { data: unsafe { data(tensor) }, size, tokens, heads, token_stride, head_stride }
}

unsafe fn data<T>(tensor: &Tensor) -> &[T] {
    // SAFETY: the caller names the tensor's type, and ggml gives the span of its memory.
    unsafe { slice::from_raw_parts(tensor.data.cast(), sys::ggml_nbytes(tensor) / size_of::<T>()) }
}

fn shape(tensor: &Tensor) -> [usize; 4] {
    tensor.ne.map(|length| length as usize)
}
