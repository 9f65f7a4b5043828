<manifest package="test.everyday">
  <application />
</manifest>
