//! A small neural network whose weights are views of one buffer, checked against the CPU.
//!
//! Each view has exact bounds, so an index that is off by one is an error and does not read the
//! next tensor.

#![forbid(unsafe_code)]

use clkernel::{Buffer, Corner, Device, ErrorKind, Queue, Result, View, cl_kernel};

cl_kernel! {
    #![export(leaky_relu)]

    float leaky_relu(float x) { return x > 0 ? x : 0.125f * x; }

    /// One work-item for each neuron and sample. `weights` has a row for each neuron.
    kernel void dense(uint inputs, global const float *weights, global const float *biases,
                      global const float *x, global float *y) {
        size_t neuron = get_global_id(0), sample = get_global_id(1);
        float sum = biases[neuron];
        for (uint k = 0; k < inputs; k++) sum += weights[neuron * inputs + k] * x[sample * inputs + k];
        y[sample * get_global_size(0) + neuron] = leaky_relu(sum);
    }
}

/// The neurons of each layer, from the input to the output.
const WIDTHS: [usize; 4] = [13, 21, 11, 3];
const SAMPLES: usize = 50;

/// A layer's sizes, and where its weights start among the parameters. Its biases follow them.
#[derive(Clone, Copy)]
struct Layer {
    inputs: usize,
    neurons: usize,
    start: usize,
}

impl Layer {
    fn all() -> Vec<Self> {
        let mut start = 0;
        let next = |widths: &[usize]| {
            let (inputs, neurons) = (widths[0], widths[1]);
            let layer = Self {
                inputs,
                neurons,
                start,
            };
            start = layer.end();
            layer
        };
        WIDTHS.windows(2).map(next).collect()
    }

    fn middle(self) -> usize {
        self.start + self.neurons * self.inputs
    }

    fn end(self) -> usize {
        self.middle() + self.neurons
    }

    /// Its weights and its biases.
    fn tensors(self, parameters: &Buffer<f32>) -> Result<[View<'_, f32>; 2]> {
        let own = parameters.slice(self.start..self.end())?;
        let count = self.neurons * self.inputs;
        Ok([own.clone().into_slice(..count)?, own.into_slice(count..)?])
    }

    fn on_host(self, parameters: &[f32], x: &[f32]) -> Vec<f32> {
        let rows = parameters[self.start..self.middle()].chunks(self.inputs);
        let neurons = rows.zip(&parameters[self.middle()..self.end()]);
        let activations = x.chunks(self.inputs).flat_map(|sample| {
            neurons.clone().map(move |(row, bias)| {
                let sum = bias + row.iter().zip(sample).map(|(w, x)| w * x).sum::<f32>();
                if sum > 0.0 { sum } else { 0.125 * sum }
            })
        });
        activations.collect()
    }
}

fn main() -> Result<()> {
    let queue = Queue::new(&Device::preferred()?)?;
    assert_eq!(leaky_relu.call(&queue, -8.0)?, -1.0);

    let layers = Layer::all();
    let wave = |len: usize| Vec::from_iter((0..len).map(|n| ((n * n) as f32).sin() / 2.0));
    let (trained, samples) = (wave(layers[2].end()), wave(SAMPLES * WIDTHS[0]));
    let parameters = queue.upload(&trained)?;

    let mut x = queue.upload(&samples)?;
    for layer in &layers {
        let [weights, biases] = layer.tensors(&parameters)?;
        let mut y = queue.zeros(SAMPLES * layer.neurons)?;
        let launch = dense(layer.inputs as u32, &weights, &biases, &x, &mut y);
        // A server would do this as it starts, so that no request waits for the compiler.
        launch.prepare(&queue, [layer.neurons, SAMPLES])?;
        launch.run(&queue, [layer.neurons, SAMPLES])?;
        x = y;
    }
    queue.finish_timeout(std::time::Duration::from_secs(60))?;

    let expected = (layers.iter()).fold(samples.clone(), |x, layer| layer.on_host(&trained, &x));
    for (found, expected) in queue.download(&x)?.iter().zip(&expected) {
        assert!(
            (found - expected).abs() < 1e-4,
            "{found} should be {expected}"
        );
    }

    // The last class's score for each sample is one column of the output.
    let (classes, mut scores) = (WIDTHS[3], [0.0; SAMPLES]);
    let corner = Corner::in_2d([classes - 1, 0], classes);
    queue.read_rect(&x, corner, [1, SAMPLES], &mut scores)?;
    assert!((scores[SAMPLES - 1] - expected[SAMPLES * classes - 1]).abs() < 1e-4);

    // With one input too many, the last row would reach into the biases.
    let [weights, biases] = layers[0].tensors(&parameters)?;
    let (x, mut y) = (queue.upload(&samples)?, queue.zeros(WIDTHS[1])?);
    let too_wide = dense(WIDTHS[0] as u32 + 1, &weights, &biases, &x, &mut y);
    let error = too_wide.run_timed(&queue, [WIDTHS[1], 1]).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Fault);
    assert_eq!(
        error.fault().and_then(|fault| fault.object()),
        Some("weights")
    );

    println!(
        "network: {SAMPLES} predictions are right on {}",
        queue.device()
    );
    Ok(())
}
