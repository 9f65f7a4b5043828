<manifest package="test.tracer">
  <application />
</manifest>
